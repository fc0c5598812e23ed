// Keeps the connections to each origin within --jobs, over all workers. No more requests than that
// are in flight, so where a worker needs one more connection, another is idle, and is shut down.
#pragma once

#include "base/slice.h"

#include <stdatomic.h>

typedef struct Pool Pool;
typedef struct PoolOrigin PoolOrigin;

// One connection's place. A zeroed one is in no pool.
typedef struct PoolEntry {
    int socket;
    atomic_int users; // the requests that it carries, or POOL_EVICTED
    PoolOrigin *origin;
    struct PoolEntry *prev, *next;
} PoolEntry;

Pool *pool_new(size_t limit);
void pool_free(Pool *pool);

PoolOrigin *pool_find_origin(Pool *pool, Slice key);

// Makes room for a connection that is about to be opened.
void pool_reserve(PoolOrigin *origin);
// Gives that room to the entry, which is in use, or with NULL gives it up.
void pool_settle(PoolOrigin *origin, PoolEntry *entry);
// Before its socket is closed.
void pool_remove(PoolEntry *entry);

// These two are for the thread that owns the entry. False if it has been shut down.
bool pool_use(PoolEntry *entry);
void pool_release(PoolEntry *entry);

static inline bool pool_is_in_use(const PoolEntry *entry) {
    return entry->users > 0;
}
