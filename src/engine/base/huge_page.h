// Memory for large arenas, in blocks that the kernel may map with one page fault rather than 512.
// Touching a fresh block costs many times what reusing one does, so some wait in a pool that all
// threads share.
#pragma once

enum { HUGE_PAGE_SIZE = 2 << 20 };

// Not zeroed.
__attribute__((returns_nonnull)) void *huge_page_take(void);
void huge_page_return(void *page);

// Gives the pool's pages back to the system.
void huge_page_trim(void);
