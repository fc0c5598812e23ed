// Fills a record from the engine's ring, on a thread of its own, so that the record and its
// listeners keep up with the run however slow a terminal is.
#pragma once

#include "loop/wakeup.h"
#include "record/record.h"
#include "record/ring.h"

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
