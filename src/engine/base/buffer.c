#include "base/buffer.h"

#include "base/memory.h"

#include <stdatomic.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 240 };

static size_t room_below_ceiling(const Buffer *buffer) {
    return (buffer->ceiling ? buffer->ceiling : BUFFER_DEFAULT_CEILING) - buffer->len;
}

char *buffer_reserve(Buffer *buffer, size_t count) {
    size_t room = room_below_ceiling(buffer);
    if (count > room) {
        buffer->overflowed = true;
        return NULL;
    }
    if (!buffer->data || count > buffer->capacity - buffer->len) {
        size_t spare = buffer->capacity > FIRST_CAPACITY ? buffer->capacity : FIRST_CAPACITY;
        spare = spare < count ? count : spare;
        buffer->capacity = buffer->len + (spare < room ? spare : room);
        buffer->data = memory_resize(buffer->data, buffer->capacity);
    }
    return buffer->data + buffer->len;
}

// Extends the buffer by as much of `*count` as fits, and returns where that part starts.
static char *extend(Buffer *buffer, size_t *count) {
    char *end = buffer_reserve(buffer, *count);
    if (!end) {
        *count = room_below_ceiling(buffer);
        end = buffer_reserve(buffer, *count);
    }
    buffer->len += *count;
    return end;
}

static __attribute__((noinline)) void grow_and_append(Buffer *buffer, Slice bytes) {
    char *end = extend(buffer, &bytes.len);
    if (end && bytes.len)
        memcpy(end, bytes.data, bytes.len);
}

void buffer_append(Buffer *buffer, Slice bytes) {
    if (bytes.len && buffer->len + bytes.len <= buffer->capacity &&
        bytes.len <= room_below_ceiling(buffer)) {
        buffer->len += bytes.len;
        memcpy(buffer->data + buffer->len - bytes.len, bytes.data, bytes.len);
    } else {
        grow_and_append(buffer, bytes);
    }
}

void buffer_append_text(Buffer *buffer, const char *text) {
    buffer_append(buffer, slice_of(text));
}

void buffer_append_byte(Buffer *buffer, char byte) {
    if (buffer->len < buffer->capacity)
        buffer->data[buffer->len++] = byte;
    else
        buffer_append(buffer, (Slice){&byte, 1});
}

void buffer_append_repeated(Buffer *buffer, char byte, size_t count) {
    char *end = extend(buffer, &count);
    if (end)
        memset(end, byte, count);
}

void buffer_append_unsigned(Buffer *buffer, uint64_t number) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_append(buffer, (Slice){digits + start, sizeof digits - start});
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int len = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (len < 0)
        memory_exhausted();
    buffer_append(buffer, (Slice){text, (size_t)len});
    free(text);
}

Slice buffer_finish(Buffer *buffer, Arena *arena) {
    Slice bytes = arena_copy(arena, buffer_slice(buffer));
    buffer_free(buffer);
    return bytes;
}

void buffer_clear(Buffer *buffer) {
    buffer->len = 0;
    buffer->overflowed = false;
}

void buffer_free(Buffer *buffer) {
    free(buffer->data);
    *buffer = (Buffer){.ceiling = buffer->ceiling};
}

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
