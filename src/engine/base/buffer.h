// Bytes that grow up to a ceiling. A zeroed Buffer is empty, with the default ceiling.
#pragma once

#include "base/arena.h"

enum { BUFFER_DEFAULT_CEILING = 1 << 30 };

typedef struct {
    char *data;
    size_t len, capacity;
    size_t ceiling;  // 0 stands for BUFFER_DEFAULT_CEILING
    bool overflowed; // bytes past the ceiling were dropped
} Buffer;

void buffer_append(Buffer *buffer, Slice bytes);
void buffer_append_text(Buffer *buffer, const char *text);
void buffer_append_byte(Buffer *buffer, char byte);
void buffer_append_repeated(Buffer *buffer, char byte, size_t count);
void buffer_append_unsigned(Buffer *buffer, uint64_t number);
__attribute__((format(printf, 2, 3))) void buffer_format(Buffer *buffer, const char *format, ...);

// Room for `count` more bytes, which the caller writes and then adds to `len`. NULL, and the
// buffer is overflowed, if that would pass the ceiling.
char *buffer_reserve(Buffer *buffer, size_t count);

static inline Slice buffer_slice(const Buffer *buffer) {
    return (Slice){buffer->data ? buffer->data : "", buffer->len};
}

// Moves the bytes into the arena, NUL-terminated, and frees the buffer.
Slice buffer_finish(Buffer *buffer, Arena *arena);
// Empties the buffer and keeps its memory.
void buffer_clear(Buffer *buffer);
void buffer_free(Buffer *buffer);

// Immutable bytes with a count of references, which any thread may take or drop.
typedef struct Blob Blob;

// Takes over the buffer's bytes without copying them, and leaves it empty.
Blob *blob_adopt(Buffer *buffer);
Slice blob_bytes(const Blob *blob);

// Both accept NULL.
Blob *blob_retain(Blob *blob);
void blob_release(Blob *blob);

// Hands one reference to the arena, which drops it when it is released.
void blob_release_with(Blob *blob, Arena *arena);
