// A value as the `style` and `explode` of a parameter or of a form's property lay it out.
#pragma once

#include "import/openapi/draft.h"

// For a query, a cookie or a form. `rules` has the two keys, or is absent.
void style_add_fields(ImportPlan *plan, OpenApiPart rules, Slice name, Value value,
                      ImportFields *fields);
Slice style_header(OpenApiPart rules, Value value, Arena *arena);
// Percent-encoded.
Slice style_path(OpenApiPart rules, Slice name, Value value, Arena *arena);
