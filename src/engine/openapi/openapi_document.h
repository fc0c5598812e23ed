// An OpenAPI 3.0 or 3.1 document, in JSON or YAML, with its `$ref`s across local files. One in
// Swagger 2.0 is seen as 3.0.
#pragma once

#include "schema/resource.h"

// A part of a document. Its value is absent where there is no such part.
typedef struct {
    Value value;
    Resource *resource; // from which its references are seen
    const Value *place; // for the line of an error: the value where it stands, or its parent
} OpenApiPart;

typedef struct {
    Resources *resources;
    OpenApiPart root;
    Dialect version; // DIALECT_OPENAPI_3_0 or DIALECT_OPENAPI_3_1
} OpenApiDocument;

// The document lives in the arena. A file of another kind or version is named as such. The error
// has the file, and the line unless the file cannot be read.
bool openapi_document_read(Slice path, Arena *arena, OpenApiDocument *document, Error *error);
// The same for a file that the caller has read. The path is empty if it came through a pipe.
bool openapi_document_adopt(Slice path, Value root, Arena *arena, OpenApiDocument *document,
                            Error *error);

// The member of an object, by key or by position, and the item of a list. None follows a `$ref`.
OpenApiPart openapi_part_field(OpenApiPart object, Slice key);
OpenApiPart openapi_part_at(OpenApiPart collection, size_t index);

// Replaces a part that has a `$ref`, a schema too, by what the chain of references ends in. Leaves
// any other as it is. False on one that is broken or never ends.
bool openapi_document_resolve(const OpenApiDocument *document, OpenApiPart *part, Error *error);

// Sets the error, with the part's file and line, and returns false.
__attribute__((format(printf, 4, 5))) bool openapi_document_fail(const OpenApiDocument *document,
                                                                 OpenApiPart part, Error *error,
                                                                 const char *format, ...);
// Fails unless the part is absent, or is an object or a list as `kind` says.
bool openapi_document_expect(const OpenApiDocument *document, OpenApiPart part, ValueKind kind,
                             const char *name, Error *error);

// "GET" for the key "get" of a path item. NULL for a key that is no operation.
const char *openapi_method(Slice key);
// The `url` of a server, with each variable's default in place.
Slice openapi_server_url(Value server, Arena *arena);

// The paths under which a list of OpenAPI servers offers its operations.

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
