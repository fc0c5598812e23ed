#include "kinds/http/pool.h"

#include "base/memory.h"
#include "base/table.h"

#include <pthread.h>
#include <sys/socket.h>
#include <utlist.h>

enum { POOL_EVICTED = -1 };

struct Pool {
    pthread_mutex_t lock;
    size_t limit;
    Table origins;
};

struct PoolOrigin {
    Pool *pool;
    size_t count; // of its entries, and of the room that is reserved
    PoolEntry *entries;
};

Pool *pool_new(size_t limit) {
    Pool *pool = MEMORY_NEW(Pool);
    *pool = (Pool){PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    return pool;
}

void pool_free(Pool *pool) {
    table_free(&pool->origins);
    free(pool);
}

PoolOrigin *pool_find_origin(Pool *pool, Slice key) {
    pthread_mutex_lock(&pool->lock);
    TableSlot *slot = table_find(&pool->origins, key);
    if (!slot) {
        slot = table_add(&pool->origins, arena_copy(&pool->origins.arena, key));
        slot->pointer =
            arena_duplicate(&pool->origins.arena, &(PoolOrigin){.pool = pool}, sizeof(PoolOrigin));
    }
    PoolOrigin *origin = slot->pointer;
    pthread_mutex_unlock(&pool->lock);
    return origin;
}

static void unlink_entry(PoolEntry *entry) {
    DL_DELETE(entry->origin->entries, entry);
    entry->origin->count--;
}

// Its owner finds it closed, as it would had the server closed it.
static void evict_one(PoolOrigin *origin) {
    for (PoolEntry *entry = origin->entries; entry; entry = entry->next) {
        if (atomic_compare_exchange_strong(&entry->users, &(int){0}, POOL_EVICTED)) {
            shutdown(entry->socket, SHUT_RDWR);
            unlink_entry(entry);
            return;
        }
    }
}

void pool_reserve(PoolOrigin *origin) {
    pthread_mutex_lock(&origin->pool->lock);
    if (++origin->count > origin->pool->limit)
        evict_one(origin);
    pthread_mutex_unlock(&origin->pool->lock);
}

void pool_settle(PoolOrigin *origin, PoolEntry *entry) {
    pthread_mutex_lock(&origin->pool->lock);
    if (entry && !entry->origin) {
        entry->origin = origin;
        DL_APPEND(origin->entries, entry);
    } else {
        origin->count--;
    }
    pthread_mutex_unlock(&origin->pool->lock);
}

void pool_remove(PoolEntry *entry) {
    if (!entry->origin)
        return;
    Pool *pool = entry->origin->pool;
    pthread_mutex_lock(&pool->lock);
    if (entry->users != POOL_EVICTED)
        unlink_entry(entry);
    pthread_mutex_unlock(&pool->lock);
}

bool pool_use(PoolEntry *entry) {
    int users = entry->users;
    return users != POOL_EVICTED &&
           atomic_compare_exchange_strong(&entry->users, &users, users + 1);
}

void pool_release(PoolEntry *entry) {
    entry->users--;
}
