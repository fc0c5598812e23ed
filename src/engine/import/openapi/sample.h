// A value to send: the document's example, or else the schema's objects and lists, around values
// that a run must be given.
#pragma once

#include "import/openapi/step_builder.h"
#include "openapi/openapi_document.h"

enum { SHAPE_MAX_LAYERS = 32 };

typedef struct {
    OpenApiPart layers[SHAPE_MAX_LAYERS];
    size_t count;
    Slice choice; // the `$ref` of the first choice made, or else the first `$ref` met
} Shape;

// False on a broken reference.
bool shape_read(const OpenApiDocument *document, OpenApiPart schema, Shape *shape, Error *error);
// The first type other than null, as declared or as the keywords suggest.
Slice shape_type(const Shape *shape);

typedef struct {
    Slice name;   // of the whole value
    Slice place;  // keeps values of one name apart, as the ids of two paths; may be empty
    bool is_json; // so a number that is given as text must become one
} SampleUse;

// Of a parameter or a media type. A made object has the properties that are required or have an
// example, and all of them if it is near the top and requires none; never one that is readOnly.
// A made file is VALUE_BYTES, and the value is absent with neither an example nor a schema. False
// on a broken reference.
bool sample_make(StepBuilder *builder, OpenApiPart holder, SampleUse use, Value *value);
