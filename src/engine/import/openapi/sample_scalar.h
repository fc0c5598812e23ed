// A number or a string that keeps to a schema's format and bounds.
#pragma once

#include "import/openapi/shape.h"

Value sample_scalar_number(const Shape *shape, Arena *arena);
// Sets `defect` where it finds none that matches the pattern.
Value sample_scalar_string(const Shape *shape, Arena *arena, Slice *defect);
// A keyword such as minItems, up to `max`.
size_t sample_scalar_count(const Shape *shape, const char *keyword, size_t otherwise, size_t max);
