#include "cli/allocator.h"

#include "base/memory.h"

#include <gmp.h>
#include <malloc.h>
#include <openssl/crypto.h>
#include <stdbool.h>
#include <sys/resource.h>

static bool is_limited(unsigned resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static void tune_malloc(void) {
    // Touching fresh pages costs many times what reusing them does, so large bodies stay on the
    // heap.
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA))
        mallopt(M_ARENA_MAX, 1); // a thread's own heap would claim 64 MiB of the limit
    else
        mallopt(M_TOP_PAD, 64 << 20); // or a thread's heap grows by one system call for each page
}

static void *resize_for_gmp(void *block, size_t old_size, size_t size) {
    (void)old_size;
    return memory_resize(block, size);
}

static void *resize_for_openssl(void *block, size_t size, const char *file, int line) {
    (void)file;
    (void)line;
    if (size)
        return memory_resize(block, size);
    free(block);
    return NULL;
}

static void *alloc_for_openssl(size_t size, const char *file, int line) {
    return resize_for_openssl(NULL, size, file, line);
}

void allocator_set_up(void) {
    tune_malloc();
    mp_set_memory_functions(memory_alloc, resize_for_gmp, NULL);
    CRYPTO_set_mem_functions(alloc_for_openssl, resize_for_openssl, NULL);
}
