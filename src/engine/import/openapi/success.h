// The response that an operation gives when all is well.
#pragma once

#include "import/openapi/draft.h"

// Asserts its status, and asks for JSON where that is one of several media types.
bool success_expect(Draft *draft, OpenApiPart operation);
