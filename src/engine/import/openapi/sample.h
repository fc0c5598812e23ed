// A value to send: the document's example, or else one made from the schema.
#pragma once

#include "import/openapi/shape.h"

typedef struct {
    Value value;  // absent if there is neither an example nor a schema
    Slice defect; // where the value may not suit its schema, words on why
} Sample;

// Of a parameter or a media type. A made object has the properties that are required or have an
// example, and all of them if it is near the top and requires none; never one that is readOnly.
// A made file is VALUE_BYTES. False on a broken reference.
bool sample_make(const OpenApiDocument *document, OpenApiPart holder, Arena *arena, Sample *sample,
                 Error *error);
