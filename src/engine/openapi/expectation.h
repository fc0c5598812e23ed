// What one response of an operation must be like.
#pragma once

#include "openapi/openapi_document.h"

typedef struct {
    Slice range;          // its key under `content`
    const Schema *schema; // NULL where it has none
} Media;

typedef struct {
    Slice name;
    const Schema *schema; // NULL where it has none
    bool is_required, explodes;
    bool is_json; // by its `content`
} DeclaredHeader;

typedef struct {
    const DeclaredHeader *headers;
    const Media *media;
    uint32_t header_count, media_count;
} Expectation;

// Reads a Response Object, or a reference to one, and compiles its schemas.
bool expectation_read(const OpenApiDocument *document, OpenApiPart response,
                      Expectation *expectation, Error *error);

// The most specific that describes the Content-Type, or NULL.
const Media *expectation_find_media(const Expectation *expectation, Slice content_type);
