// What the parts of the OpenAPI import share while they make one operation's step.
#pragma once

#include "import/import_plan.h"
#include "import/openapi/shape.h"

typedef struct {
    ImportPlan *plan;
    OpenApiDocument document;
    Error *error;
    Table variables; // of `env`, by name and value
    ImportStep *step;
    Buffer cookies;
} Draft;

// A string or a number as it is written; nothing for any other.
Slice draft_text(OpenApiPart object, const char *key);
// Follows the `$ref`, if the part is one. False, with the draft's error, if it is broken.
bool draft_resolve(Draft *draft, OpenApiPart *part);
// The text of a value that a run must be given; the same one for the same arguments.
Slice draft_missing(Draft *draft, Slice name, Slice place, Slice advice);
// The text that reads an `env` value, the same for the same name and value. An absent value makes
// a secret.
Slice draft_variable(Draft *draft, Slice name, Value value);
// `location` is "query", "header" or "cookie".
void draft_add_field(Draft *draft, Slice location, Field field);
