// What one response of an operation must be like.
#pragma once

#include "base/slice.h"
#include "openapi/openapi_document.h"

// 0 where it does not, and otherwise more for a more specific key: `*/*`, `text/*`,
// `application/*+json`, the type itself. Parameters only choose among keys of one type.
unsigned media_range_rank(Slice range, Slice content_type);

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

// Reads it in OpenAPI's style `simple`, or as JSON where the header is declared so. Text that does
// not spell what the schema asks for stays a string. The value borrows from the text.
Value header_value_read(const DeclaredHeader *header, Slice text, Arena *arena);
// Whether the lines of a repeated header make one value, and are not each a value of their own.
bool header_value_is_collection(const DeclaredHeader *header);
