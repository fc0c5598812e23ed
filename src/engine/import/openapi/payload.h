// An operation's request body.
#pragma once

#include "import/openapi/draft.h"

// In the media type that a plan says best: JSON, a form, multipart, and then the first.
bool payload_add(Draft *draft, OpenApiPart operation);
// Whether a media type is JSON, with any suffix or parameters.
bool payload_is_json(Slice media_type);
