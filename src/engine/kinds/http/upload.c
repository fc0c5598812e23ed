#include "kinds/http/upload.h"

BodyFile upload_describe(const Upload *upload, size_t offset, Arena *arena) {
    return (BodyFile){
        .path = arena_copy(arena, upload->path),
        .sha256 = arena_copy(arena, upload->sha256),
        .offset = offset,
        .size = blob_bytes(upload->bytes).len,
        .location = arena_copy(arena, upload->location),
    };
}
