#include "record/feed.h"

#include "base/thread.h"

// Waking for every event would slow a chain of quick requests by a third.
enum { DRAIN_INTERVAL_MS = 10, DRAIN_BATCH = 256 };

struct Feed {
    Record *record;
    Ring *events;
    Bell end, changed;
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
    const Bell bells[] = {ring_bell(feed->events), feed->end};
    while (!bell_wait(feed->end, 0)) {
        bell_wait_any(bells, COUNT_OF(bells), BELL_FOREVER);
        drain(feed);
        bell_ring(feed->changed);
        bell_wait(feed->end, DRAIN_INTERVAL_MS);
    }
    drain(feed);
    pthread_mutex_lock(&feed->lock);
    feed->is_over = true;
    pthread_mutex_unlock(&feed->lock);
    bell_ring(feed->changed);
    return NULL;
}

Feed *feed_start(Record *record, Ring *events, Bell end) {
    Feed *feed = MEMORY_NEW(Feed);
    *feed = (Feed){record, events, end, .changed = bell_open()};
    pthread_mutex_init(&feed->lock, NULL);
    feed->thread = thread_start(follow, feed);
    return feed;
}

void feed_free(Feed *feed) {
    pthread_join(feed->thread, NULL);
    pthread_mutex_destroy(&feed->lock);
    bell_close(feed->changed);
    VECTOR_FREE(&feed->reruns);
    free(feed);
}

const Record *feed_lock(Feed *feed) {
    bell_clear(feed->changed);
    pthread_mutex_lock(&feed->lock);
    return feed->record;
}

void feed_unlock(Feed *feed) {
    pthread_mutex_unlock(&feed->lock);
}

bool feed_is_over(const Feed *feed) {
    return feed->is_over;
}

Bell feed_bell(const Feed *feed) {
    return feed->changed;
}
