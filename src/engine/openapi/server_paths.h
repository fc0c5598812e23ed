// The paths under which a list of OpenAPI servers offers its operations.
#pragma once

#include "openapi/openapi_document.h"

// None is there twice. Each is empty, or starts with a slash and does not end with one. A variable
// with an `enum` gives a path for each value; any other its default, and `{name}` for the rest.
typedef struct {
    const Slice *items;
    size_t count;
} ServerPaths;

// From the `servers` of the root, a path item or an operation. Where `owner` lists none, the paths
// stay as they are.
bool server_paths_read(const OpenApiDocument *document, OpenApiPart owner, ServerPaths *paths,
                       Error *error);
