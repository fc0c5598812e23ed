// The parameters and the body of an operation's request.
#pragma once

#include "import/openapi/step_builder.h"

// Sets the step's URL to the path, with an `env` value for each simple parameter of it.
bool parameters_add(StepBuilder *builder, Slice path, OpenApiPart path_item, OpenApiPart operation);

// In the media type that a plan says best: JSON, a form, multipart, and then the first.
bool payload_add(StepBuilder *builder, OpenApiPart operation);
// Whether a media type is JSON, with any suffix or parameters.
bool payload_is_json(Slice media_type);
