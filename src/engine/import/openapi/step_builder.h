// The step that is being made of one operation: its variables, and its fields in OpenAPI's styles.
#pragma once

#include "import/core/import_plan.h"
#include "openapi/openapi_document.h"

typedef struct {
    ImportPlan *plan;
    OpenApiDocument document;
    Error *error;
    Table variables; // of `env`, by name and value
    ImportStep *step;
    Buffer cookies;
} StepBuilder;

// A string or a number as it is written; nothing for any other.
Slice step_builder_text(OpenApiPart object, const char *key);
// Follows the `$ref`, if the part is one. False, with the builder's error, if it is broken.
bool step_builder_resolve(StepBuilder *builder, OpenApiPart *part);
// The text of a value that a run must be given; the same one for the same arguments.
Slice step_builder_missing(StepBuilder *builder, Slice name, Slice place, Slice advice);
// The text that reads an `env` value, the same for the same name and value. An absent value makes
// a secret.
Slice step_builder_variable(StepBuilder *builder, Slice name, Value value);
// `location` is "query", "header" or "cookie".
void step_builder_add_field(StepBuilder *builder, Slice location, Field field);

// For a query, a cookie or a form. `rules` has the two keys, or is absent.
void style_add_fields(ImportPlan *plan, OpenApiPart rules, Slice name, Value value,
                      ImportFields *fields);
Slice style_header(OpenApiPart rules, Value value, Arena *arena);
// Percent-encoded.
Slice style_path(OpenApiPart rules, Slice name, Value value, Arena *arena);
