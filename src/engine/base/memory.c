#include "base/memory.h"

#include <malloc.h>
#include <string.h>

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

void memory_trim(void) {
    malloc_trim(0);
}
