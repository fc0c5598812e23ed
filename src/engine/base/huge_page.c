#include "base/huge_page.h"

#include "base/memory.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>

enum { POOL_CAPACITY = 32 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *pool[POOL_CAPACITY];
static size_t pool_count;

// aligned_alloc would leave gaps in the heap that it cannot use again.
static void *map_aligned(void) {
    char *start = mmap(NULL, 2 * (size_t)HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        memory_exhausted();
    size_t before = HUGE_PAGE_SIZE - (uintptr_t)start % HUGE_PAGE_SIZE;
    munmap(start, before);
    if (before < HUGE_PAGE_SIZE)
        munmap(start + before + HUGE_PAGE_SIZE, HUGE_PAGE_SIZE - before);
    madvise(start + before, HUGE_PAGE_SIZE, MADV_HUGEPAGE);
    return start + before;
}

static void *take_pooled(void) {
    pthread_mutex_lock(&lock);
    void *page = pool_count ? pool[--pool_count] : NULL;
    pthread_mutex_unlock(&lock);
    return page;
}

void *huge_page_take(void) {
    void *page = take_pooled();
    return page ? page : map_aligned();
}

void huge_page_return(void *page) {
    pthread_mutex_lock(&lock);
    if (pool_count < POOL_CAPACITY) {
        pool[pool_count++] = page;
        page = NULL;
    }
    pthread_mutex_unlock(&lock);
    if (page)
        munmap(page, HUGE_PAGE_SIZE);
}

void huge_page_trim(void) {
    for (void *page = take_pooled(); page; page = take_pooled())
        munmap(page, HUGE_PAGE_SIZE);
}
