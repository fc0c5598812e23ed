// What the parts of the OpenAPI import share while they make one operation's step.
#pragma once

#include "import/import_plan.h"
#include "import/openapi/sample.h"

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
// Of a parameter or a media type, with a TODO about `what` if the value may not suit.
bool draft_sample(Draft *draft, OpenApiPart holder, Slice what, Value *value);
// The text that reads an `env` value, the same for the same name and value. An absent value makes
// a secret.
Slice draft_variable(Draft *draft, Slice name, Value value);
// `location` is "query", "header" or "cookie".
void draft_add_field(Draft *draft, Slice location, Field field);
