#include "record/feed.h"

#include "base/thread.h"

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
