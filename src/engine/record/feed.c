#include "record/feed.h"

#include "base/memory.h"
#include "base/system.h"

#include <pthread.h>

// So many events end the reader's rest, well before a writer has to wait.
enum { FILLING = RING_CAPACITY / 4 };

struct Ring {
    pthread_mutex_t lock;
    pthread_cond_t has_events, has_room;
    size_t oldest, count;
    size_t wanted; // the count at which the reader is to be woken, or 0
    atomic_size_t weight;
    bool is_closed;
    Event events[];
};

Ring *ring_new(void) {
    Ring *ring = memory_alloc(sizeof *ring + RING_CAPACITY * sizeof(Event));
    *ring = (Ring){.lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                   .has_events = PTHREAD_COND_INITIALIZER,
                   .has_room = PTHREAD_COND_INITIALIZER};
    return ring;
}

void ring_free(Ring *ring) {
    free(ring);
}

void ring_push(Ring *ring, const Event *event, size_t weight) {
    pthread_mutex_lock(&ring->lock);
    while (ring->count == RING_CAPACITY)
        pthread_cond_wait(&ring->has_room, &ring->lock);
    ring->events[(ring->oldest + ring->count++) % RING_CAPACITY] = *event;
    if (weight)
        ring->weight += weight;
    bool wakes = ring->count == ring->wanted;
    pthread_mutex_unlock(&ring->lock);
    if (wakes)
        pthread_cond_signal(&ring->has_events);
}

void ring_close(Ring *ring) {
    pthread_mutex_lock(&ring->lock);
    ring->is_closed = true;
    pthread_cond_signal(&ring->has_events);
    pthread_mutex_unlock(&ring->lock);
}

size_t ring_weight(const Ring *ring) {
    return ring->weight;
}

size_t ring_pop(Ring *ring, Event *events, size_t max) {
    pthread_mutex_lock(&ring->lock);
    size_t count = ring->count < max ? ring->count : max;
    for (size_t i = 0; i < count; i++)
        events[i] = ring->events[(ring->oldest + i) % RING_CAPACITY];
    ring->count -= count;
    // Starting over keeps a small run to the ring's first pages.
    ring->oldest = ring->count ? (ring->oldest + count) % RING_CAPACITY : 0;
    if (ring->count == 0)
        ring->weight = 0;
    pthread_mutex_unlock(&ring->lock);
    pthread_cond_broadcast(&ring->has_room);
    return count;
}

bool ring_wait(Ring *ring, Nanos rest) {
    const Nanos end = clock_now() + rest;
    const struct timespec until = {end / SECOND, end % SECOND};
    pthread_mutex_lock(&ring->lock);
    ring->wanted = FILLING;
    while (rest && ring->count < FILLING && !ring->is_closed &&
           pthread_cond_clockwait(&ring->has_events, &ring->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    ring->wanted = 1;
    while (ring->count == 0 && !ring->is_closed)
        pthread_cond_wait(&ring->has_events, &ring->lock);
    ring->wanted = 0;
    bool has_events = ring->count > 0;
    pthread_mutex_unlock(&ring->lock);
    return has_events;
}

#define DRAIN_INTERVAL (10 * MILLISECOND)
enum { DRAIN_BATCH = 256 };

struct Feed {
    Record *record;
    Ring *events;
    Wakeup changed;
    pthread_mutex_t lock;
    pthread_t thread;
    VECTOR(Event) reruns; // that wait for their graph
    bool is_over;
};

// Between a rerun and its graph the record contradicts itself, so no reader may come between them.
static void apply(Feed *feed, const Event *event) {
    if (event->kind == EVENT_RERUN) {
        VECTOR_PUSH(&feed->reruns, *event);
        return;
    }
    for (size_t i = 0; i < feed->reruns.count; i++)
        record_apply(feed->record, &feed->reruns.items[i]);
    feed->reruns.count = 0;
    record_apply(feed->record, event);
}

static void drain(Feed *feed) {
    Event events[DRAIN_BATCH];
    for (size_t count; (count = ring_pop(feed->events, events, DRAIN_BATCH)) > 0;) {
        pthread_mutex_lock(&feed->lock);
        for (size_t i = 0; i < count; i++)
            apply(feed, &events[i]);
        pthread_mutex_unlock(&feed->lock);
    }
}

static void *follow(void *argument) {
    Feed *feed = argument;
    for (Nanos rest = 0; feed->events && ring_wait(feed->events, rest); rest = DRAIN_INTERVAL) {
        drain(feed);
        wakeup_signal(feed->changed);
    }
    pthread_mutex_lock(&feed->lock);
    feed->is_over = true;
    pthread_mutex_unlock(&feed->lock);
    wakeup_signal(feed->changed);
    return NULL;
}

Feed *feed_start(Record *record, Ring *events) {
    Feed *feed = MEMORY_NEW(Feed);
    *feed = (Feed){record, events, .changed = wakeup_open()};
    pthread_mutex_init(&feed->lock, NULL);
    feed->thread = thread_start(follow, feed);
    return feed;
}

void feed_free(Feed *feed) {
    pthread_join(feed->thread, NULL);
    pthread_mutex_destroy(&feed->lock);
    wakeup_close(feed->changed);
    VECTOR_FREE(&feed->reruns);
    free(feed);
}

const Record *feed_lock(Feed *feed) {
    wakeup_clear(feed->changed);
    pthread_mutex_lock(&feed->lock);
    return feed->record;
}

void feed_unlock(Feed *feed) {
    pthread_mutex_unlock(&feed->lock);
}

bool feed_is_over(const Feed *feed) {
    return feed->is_over;
}

Wakeup feed_wakeup(const Feed *feed) {
    return feed->changed;
}
