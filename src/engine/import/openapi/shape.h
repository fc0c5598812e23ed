// A schema together with all else that holds of the same value: its `$ref`, its `allOf`, and one
// choice from each `oneOf` and `anyOf`.
#pragma once

#include "openapi/openapi_document.h"

enum { SHAPE_MAX_LAYERS = 32 };

typedef struct {
    OpenApiPart layers[SHAPE_MAX_LAYERS];
    size_t count;
    Slice choice; // the `$ref` of the first choice made, or else the first `$ref` met
} Shape;

// False on a broken reference.
bool shape_read(const OpenApiDocument *document, OpenApiPart schema, Shape *shape, Error *error);
// From the first layer that has it.
OpenApiPart shape_keyword(const Shape *shape, const char *name);
// The first type other than null, as declared or as the keywords suggest.
Slice shape_type(const Shape *shape);
bool shape_requires(const Shape *shape, Slice property);
// Whether its values are the bytes of a file.
bool shape_is_binary(const Shape *shape);
