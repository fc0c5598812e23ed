// A request's body as loaded. The files that it sends are read once, at load.
#pragma once

#include "kinds/http/load/field_plan.h"
#include "kinds/http/request.h"

// A `json` body is its compact text, with a gap for each string that holds a template.
typedef struct {
    Slice text;
    const Template *value; // follows the text; NULL in a last part that has none
} JsonPart;

typedef struct {
    BodyKind kind;
    const Template *text; // BODY_TEXT
    const JsonPart *json; // BODY_JSON
    size_t json_count;
    FieldPlans fields; // BODY_FORM and BODY_MULTIPART
    const Upload *uploads;
    size_t upload_count;
    const Template *const *values; // with `parts`, one for each upload: NULL for a file
} BodyPlan;

extern const Section format_multipart;

// `entry` is that of the key for this kind of body.
const BodyPlan *body_plan_read(const Entry *entry, BodyKind kind, const Context *context,
                               size_t max_file_size);
