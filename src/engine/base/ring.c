#include "base/ring.h"

#include "base/memory.h"

#include <pthread.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

struct Ring {
    pthread_mutex_t lock;
    char *items;
    size_t item_size, capacity, oldest, count;
    Bell bell;
    bool signalled;
};

Ring *ring_new(size_t item_size) {
    Ring *ring = MEMORY_NEW(Ring);
    pthread_mutex_init(&ring->lock, NULL);
    ring->items = memory_alloc(item_size * FIRST_CAPACITY);
    ring->item_size = item_size;
    ring->capacity = FIRST_CAPACITY;
    ring->bell = bell_open();
    return ring;
}

void ring_free(Ring *ring) {
    bell_close(ring->bell);
    pthread_mutex_destroy(&ring->lock);
    free(ring->items);
    free(ring);
}

static char *item_at(const Ring *ring, size_t position) {
    return ring->items + ((ring->oldest + position) & (ring->capacity - 1)) * ring->item_size;
}

static void grow(Ring *ring) {
    size_t size = ring->capacity * ring->item_size;
    ring->items = memory_resize(ring->items, 2 * size);
    memcpy(ring->items + size, ring->items, ring->oldest * ring->item_size);
    ring->capacity *= 2;
}

void ring_push(Ring *ring, const void *item) {
    pthread_mutex_lock(&ring->lock);
    if (ring->count == ring->capacity)
        grow(ring);
    memcpy(item_at(ring, ring->count++), item, ring->item_size);
    if (!ring->signalled)
        bell_ring(ring->bell);
    ring->signalled = true;
    pthread_mutex_unlock(&ring->lock);
}

size_t ring_pop(Ring *ring, void *items, size_t max) {
    pthread_mutex_lock(&ring->lock);
    size_t count = ring->count < max ? ring->count : max;
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * ring->item_size, item_at(ring, i), ring->item_size);
    ring->oldest = (ring->oldest + count) & (ring->capacity - 1);
    ring->count -= count;
    if (count == 0 && ring->signalled)
        ring->signalled = !bell_clear(ring->bell);
    pthread_mutex_unlock(&ring->lock);
    return count;
}

bool ring_is_empty(Ring *ring) {
    pthread_mutex_lock(&ring->lock);
    bool is_empty = ring->count == 0;
    pthread_mutex_unlock(&ring->lock);
    return is_empty;
}

Bell ring_bell(const Ring *ring) {
    return ring->bell;
}
