// Memory with one lifetime, released all at once. A zeroed Arena is empty and ready.
#pragma once

#include "base/slice.h"

#include <stdarg.h>

typedef struct ArenaChunk ArenaChunk;
typedef struct ArenaCleanup ArenaCleanup;

typedef struct {
    char *next, *end;
    ArenaChunk *chunks;
    ArenaCleanup *cleanups;
} Arena;

enum { ARENA_ALIGNMENT = 8 };

// An arena that fills the caller's storage, aligned to ARENA_ALIGNMENT, before it uses the heap.
Arena arena_over(void *storage, size_t size);

// Not zeroed, aligned to ARENA_ALIGNMENT, and never NULL.
__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size);
__attribute__((returns_nonnull)) void *arena_zeroed(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_duplicate(Arena *arena, const void *from, size_t size);

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed((arena), 1, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed((arena), (count), sizeof(Type)))
#define ARENA_COPY_ARRAY(arena, items, count)                                                      \
    arena_duplicate((arena), (items), (count) * sizeof *(items))

// These three put a NUL after the bytes, so `.data` is also a C string.
Slice arena_copy(Arena *arena, Slice bytes);
__attribute__((format(printf, 2, 3))) Slice arena_format(Arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) Slice arena_vformat(Arena *arena, const char *format,
                                                          va_list arguments);

// Ties something from outside the arena to it. Clean-ups run newest first.
void arena_on_release(Arena *arena, void (*release)(void *), void *resource);

// The same for another arena, which must stay where it is.
void arena_free_with(Arena *arena, Arena *holder);

// Releases all that was allocated since `mark`, which is an earlier copy of the arena.
void arena_rewind(Arena *arena, Arena mark);
void arena_free(Arena *arena);
