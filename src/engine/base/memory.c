#include "base/memory.h"

#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void (*exhaustion_handler)(void) = abort;

void memory_on_exhaustion(void (*handler)(void)) {
    exhaustion_handler = handler;
}

void memory_exhausted(void) {
    exhaustion_handler();
    abort();
}

static void *checked(void *block) {
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_alloc(size_t size) {
    return checked(malloc(size ? size : 1));
}

void *memory_zeroed(size_t count, size_t size) {
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *block, size_t size) {
    return checked(realloc(block, size ? size : 1));
}

char *memory_copy_text(const char *text) {
    return checked(strdup(text));
}

// calloc writes its zeros wherever the heap has room already, which with a padded heap is always.
void *memory_sparse(size_t count, size_t size) {
    const size_t page = (size_t)getpagesize(), whole = (count * size / page + 1) * page;
    if (whole == page)
        return memory_zeroed(count, size);
    void *block = checked(aligned_alloc(page, whole));
    return madvise(block, whole, MADV_DONTNEED) == 0 ? block : memset(block, 0, whole);
}

void memory_trim(void) {
    malloc_trim(0);
}
