// What one response of an operation must be like.
#pragma once

#include "openapi/openapi_document.h"

typedef struct {
    Slice range;          // its key under `content`
    const Schema *schema; // NULL where it has none
} Media;

typedef struct {
    const Slice *required_headers;
    const Media *media;
    uint32_t header_count, media_count;
} Expectation;

// Reads a Response Object, or a reference to one, and compiles its schemas.
bool expectation_read(const OpenApiDocument *document, OpenApiPart response,
                      Expectation *expectation, Error *error);

// The most specific that describes the Content-Type, or NULL.
const Media *expectation_find_media(const Expectation *expectation, Slice content_type);
// Whether its schema is one for a string, and so can be asked about a body that is plain text.
bool expectation_describes_text(const Media *media);
