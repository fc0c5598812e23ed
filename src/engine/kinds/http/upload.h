// A file that was read when the plan loaded.
#pragma once

#include "record/transcript.h"

typedef struct {
    Slice field, filename, content_type; // for multipart
    Slice path, sha256;
    Blob *bytes;
    Slice location; // the path as seen from the working directory
} Upload;

// What a request says of the file, whose bytes start at `offset` in its body.
BodyFile upload_describe(const Upload *upload, size_t offset, Arena *arena);
