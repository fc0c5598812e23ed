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
};

static bool drain(Feed *feed) {
    bool ended = false;
    Event events[DRAIN_BATCH];
    for (size_t count; (count = ring_pop(feed->events, events, DRAIN_BATCH)) > 0;) {
        pthread_mutex_lock(&feed->lock);
        for (size_t i = 0; i < count; i++)
            record_apply(feed->record, &events[i]);
        ended = feed->record->ended;
        pthread_mutex_unlock(&feed->lock);
    }
    return ended;
}

static void *follow(void *argument) {
    Feed *feed = argument;
    for (bool ended = false; !ended;) {
        bell_wait(ring_bell(feed->events), BELL_FOREVER);
        ended = drain(feed);
        bell_ring(feed->changed);
        bell_wait(feed->end, DRAIN_INTERVAL_MS);
    }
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

Bell feed_bell(const Feed *feed) {
    return feed->changed;
}
