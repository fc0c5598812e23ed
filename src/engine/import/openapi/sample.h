// A value to send: the document's example, or else the schema's objects and lists, around values
// that a run must be given.
#pragma once

#include "import/openapi/draft.h"
#include "import/openapi/shape.h"

typedef struct {
    Slice name;   // of the whole value
    Slice place;  // keeps values of one name apart, as the ids of two paths; may be empty
    bool is_json; // so a number that is given as text must become one
} SampleUse;

// Of a parameter or a media type. A made object has the properties that are required or have an
// example, and all of them if it is near the top and requires none; never one that is readOnly.
// A made file is VALUE_BYTES, and the value is absent with neither an example nor a schema. False
// on a broken reference.
bool sample_make(Draft *draft, OpenApiPart holder, SampleUse use, Value *value);
