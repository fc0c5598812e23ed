#include "base/arena.h"

#include "base/memory.h"

#include <stdio.h>

struct ArenaChunk {
    ArenaChunk *previous;
    size_t size;
    char bytes[];
};

struct ArenaCleanup {
    ArenaCleanup *previous;
    void (*release)(void *);
    void *resource;
};

// Many arenas hold one short text, so one that starts small gets a tiny chunk. Chunks then double
// from USUAL_CHUNK up to LARGEST_CHUNK.
enum { TINY_CHUNK = 104, USUAL_CHUNK = 1000, LARGEST_CHUNK = 2 << 20 };

// AddressSanitizer sees an overrun only where each allocation is a heap block of its own.
#ifdef __SANITIZE_ADDRESS__
static const bool chunk_per_allocation = true;
#else
static const bool chunk_per_allocation = false;
#endif

Arena arena_over(void *storage, size_t size) {
    return (Arena){.next = storage, .end = (char *)storage + size};
}

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = memory_alloc(sizeof *chunk + size);
    *chunk = (ArenaChunk){.previous = arena->chunks, .size = size};
    arena->chunks = chunk;
    return chunk->bytes;
}

// One large array among small things is no reason to take a large chunk for the next of those.
static size_t double_recent(const ArenaChunk *last) {
    if (!last)
        return 0;
    bool stands_out = last->previous && last->size > last->previous->size * 4;
    return (stands_out ? last->previous->size * 2 : last->size) * 2;
}

static size_t next_chunk_size(const Arena *arena, size_t size) {
    if (!arena->next && size <= TINY_CHUNK / 2)
        return TINY_CHUNK;
    size_t doubled = double_recent(arena->chunks);
    return doubled < USUAL_CHUNK ? USUAL_CHUNK : doubled > LARGEST_CHUNK ? LARGEST_CHUNK : doubled;
}

static __attribute__((noinline)) void *alloc_in_new_chunk(Arena *arena, size_t size) {
    size_t chunk_size = next_chunk_size(arena, size);
    if (size > chunk_size / 2)
        return add_chunk(arena, size);
    char *bytes = add_chunk(arena, chunk_size);
    arena->next = bytes + size;
    arena->end = bytes + chunk_size;
    return bytes;
}

void *arena_alloc(Arena *arena, size_t size) {
    if (chunk_per_allocation)
        return add_chunk(arena, size);
    size_t rounded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->next || rounded > (size_t)(arena->end - arena->next))
        return alloc_in_new_chunk(arena, rounded);
    void *block = arena->next;
    arena->next += rounded;
    return block;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size) {
    return memset(arena_alloc(arena, count * size), 0, count * size);
}

void *arena_duplicate(Arena *arena, const void *from, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, from, size) : copy;
}

Slice arena_copy(Arena *arena, Slice bytes) {
    char *copy = arena_alloc(arena, bytes.len + 1);
    if (bytes.len)
        memcpy(copy, bytes.data, bytes.len);
    copy[bytes.len] = '\0';
    return (Slice){copy, bytes.len};
}

Slice arena_vformat(Arena *arena, const char *format, va_list arguments) {
    char *text = NULL;
    int len = vasprintf(&text, format, arguments);
    if (len < 0)
        memory_exhausted();
    Slice copy = arena_copy(arena, (Slice){text, (size_t)len});
    free(text);
    return copy;
}

Slice arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Slice text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_on_release(Arena *arena, void (*release)(void *), void *resource) {
    ArenaCleanup *cleanup = arena_alloc(arena, sizeof *cleanup);
    *cleanup = (ArenaCleanup){arena->cleanups, release, resource};
    arena->cleanups = cleanup;
}

void arena_rewind(Arena *arena, Arena mark) {
    Arena released = *arena;
    *arena = mark;
    for (const ArenaCleanup *it = released.cleanups; it != mark.cleanups; it = it->previous)
        it->release(it->resource);
    while (released.chunks != mark.chunks) {
        ArenaChunk *previous = released.chunks->previous;
        free(released.chunks);
        released.chunks = previous;
    }
}

void arena_free(Arena *arena) {
    arena_rewind(arena, (Arena){0});
}

static void release_arena(void *arena) {
    arena_free(arena);
}

void arena_free_with(Arena *arena, Arena *holder) {
    arena_on_release(holder, release_arena, arena);
}
