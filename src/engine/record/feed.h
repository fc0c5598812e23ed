// Fills a record from the engine's ring, on a thread of its own, so that the record and its
// listeners keep up with the run however slow a terminal is.
#pragma once

#include "loop/wakeup.h"

#include "record/record.h"

// The ring buffer that carries events from the workers to the one thread that fills the record. Its
// size is fixed. A writer waits while it is full, so nothing is lost.
enum { RING_CAPACITY = 8192 };

typedef struct Ring Ring;

Ring *ring_new(void);
void ring_free(Ring *ring);

// `weight` is the size of what the event holds on to.
void ring_push(Ring *ring, const Event *event, size_t weight);
// No event follows.
void ring_close(Ring *ring);
// Of the events that were pushed since the ring was last empty.
size_t ring_weight(const Ring *ring);

// Moves up to `max` of the oldest events to `events`, and returns how many.
size_t ring_pop(Ring *ring, Event *events, size_t max);
// Waits for an event, but first rests for up to so long unless the ring fills or closes. Waking for
// every event would slow a chain of quick requests by a third. False once it is closed and empty.
bool ring_wait(Ring *ring, Nanos rest);

typedef struct Feed Feed;

// `events` may be NULL for a record that is complete.
Feed *feed_start(Record *record, Ring *events);
// Waits until the record has the last event.
void feed_free(Feed *feed);

// The record and its listeners may be used only between these two. Nothing that can block on a
// terminal or a pipe belongs there.
const Record *feed_lock(Feed *feed);
void feed_unlock(Feed *feed);
// While it is locked: whether the record has the last event.
bool feed_is_over(const Feed *feed);

// It is signalled from a change of the record until the next feed_lock.
Wakeup feed_wakeup(const Feed *feed);
