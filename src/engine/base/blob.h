// Immutable bytes with a count of references, which any thread may take or drop.
#pragma once

#include "base/buffer.h"

typedef struct Blob Blob;

// Takes over the buffer's bytes without copying them, and leaves it empty.
Blob *blob_adopt(Buffer *buffer);
Slice blob_bytes(const Blob *blob);

// Both accept NULL.
Blob *blob_retain(Blob *blob);
void blob_release(Blob *blob);

// Hands one reference to the arena, which drops it when it is released.
void blob_release_with(Blob *blob, Arena *arena);
