#include "base/blob.h"

#include "base/memory.h"

#include <stdatomic.h>

struct Blob {
    atomic_uint references;
    char *data;
    size_t len;
};

Blob *blob_adopt(Buffer *buffer) {
    Blob *blob = memory_alloc(sizeof *blob);
    atomic_init(&blob->references, 1);
    // Cutting a little off a large block leaves one that the next body of its size cannot reuse.
    bool fits = buffer->data && buffer->capacity - buffer->len <= buffer->len / 8;
    blob->data = fits ? buffer->data : memory_resize(buffer->data, buffer->len);
    blob->len = buffer->len;
    *buffer = (Buffer){.ceiling = buffer->ceiling};
    return blob;
}

Slice blob_bytes(const Blob *blob) {
    return (Slice){blob->data, blob->len};
}

Blob *blob_retain(Blob *blob) {
    if (blob)
        atomic_fetch_add_explicit(&blob->references, 1, memory_order_relaxed);
    return blob;
}

void blob_release(Blob *blob) {
    if (blob && atomic_fetch_sub_explicit(&blob->references, 1, memory_order_acq_rel) == 1) {
        free(blob->data);
        free(blob);
    }
}

static void release_resource(void *blob) {
    blob_release(blob);
}

void blob_release_with(Blob *blob, Arena *arena) {
    arena_on_release(arena, release_resource, blob);
}
