// Swagger 2.0 as OpenAPI 3.0, so that a contract and an import read one shape.
#pragma once

#include "openapi/openapi_document.h"

// The document's root, converted. Schemas are shared with the original, and references still lead
// into that. A part that is broken stays as it is, so that its reader reports it with its line.
Value swagger_convert(const OpenApiDocument *document);
