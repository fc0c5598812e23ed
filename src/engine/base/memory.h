// The heap. These never return NULL: running out calls the handler, which must not return.
#pragma once

#include <stddef.h>
#include <stdlib.h>

void memory_on_exhaustion(void (*handler)(void));
_Noreturn void memory_exhausted(void);

__attribute__((returns_nonnull)) void *memory_alloc(size_t size);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t size);
__attribute__((returns_nonnull)) char *memory_copy_text(const char *text);

// As memory_zeroed, for an array of which little may be used: a page takes no memory until it is
// written to.
__attribute__((returns_nonnull)) void *memory_sparse(size_t count, size_t size);

// Gives back to the system what has been freed, at the end of a phase that needed much.
void memory_trim(void);

// Zeroed, and released with free().
#define MEMORY_NEW(Type) ((Type *)memory_zeroed(1, sizeof(Type)))
#define MEMORY_ARRAY(Type, count) ((Type *)memory_zeroed((count), sizeof(Type)))

// The struct of which `pointer` is the named member.
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))
