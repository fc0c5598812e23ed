#include "base/table.h"

#include "base/memory.h"

enum { FIRST_CAPACITY = 8 };

typedef struct {
    TableSlot slot;
    const char *key;
} Entry;

// A probe reads an entry only where the hash and the length match, so it rarely misses the cache
// twice. Entries never move.
typedef struct TableBucket {
    Entry *entry; // NULL where the bucket is empty
    uint32_t hash, key_len;
} Bucket;

static uint32_t hash_of(Slice key) {
    // An address differs from run to run, so a server cannot choose keys that collide.
    return (uint32_t)slice_hash(key, (uintptr_t)&hash_of);
}

TableSlot *table_find(const Table *table, Slice key) {
    if (table->count == 0)
        return NULL;
    uint32_t hash = hash_of(key), mask = table->capacity - 1;
    for (uint32_t at = hash & mask; table->buckets[at].entry; at = (at + 1) & mask) {
        const Bucket *bucket = &table->buckets[at];
        if (bucket->hash == hash && slice_equal((Slice){bucket->entry->key, bucket->key_len}, key))
            return &bucket->entry->slot;
    }
    return NULL;
}

static void place(Table *table, Bucket bucket) {
    uint32_t mask = table->capacity - 1, at = bucket.hash & mask;
    while (table->buckets[at].entry)
        at = (at + 1) & mask;
    table->buckets[at] = bucket;
}

static void grow(Table *table) {
    Bucket *old = table->buckets;
    uint32_t old_capacity = table->capacity;
    table->capacity = old_capacity ? old_capacity * 2 : FIRST_CAPACITY;
    table->buckets = MEMORY_ARRAY(Bucket, table->capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].entry)
            place(table, old[i]);
    free(old);
}

TableSlot *table_add(Table *table, Slice key) {
    if (table->count >= table->capacity / 4 * 3)
        grow(table);
    Entry *entry = ARENA_NEW(&table->arena, Entry);
    entry->key = key.data;
    place(table, (Bucket){entry, hash_of(key), (uint32_t)key.len});
    table->count++;
    return &entry->slot;
}

TableSlot *table_find_or_add(Table *table, Slice key) {
    TableSlot *slot = table_find(table, key);
    return slot ? slot : table_add(table, key);
}

void table_free(Table *table) {
    free(table->buckets);
    arena_free(&table->arena);
    *table = (Table){0};
}

static void release_table(void *table) {
    table_free(table);
}

void table_free_with(Table *table, Arena *holder) {
    arena_on_release(holder, release_table, table);
}

Slice interner_copy(Interner *interner, Slice bytes) {
    Slice *last = &interner->last[bytes.len % INTERNER_LENGTHS];
    if (last->data && slice_equal(*last, bytes))
        return *last;
    Slice *recent = &interner->recent[slice_hash(bytes, 0) % INTERNER_HASHES];
    if (!recent->data || !slice_equal(*recent, bytes))
        *recent = arena_copy(interner->arena, bytes);
    return *last = *recent;
}
