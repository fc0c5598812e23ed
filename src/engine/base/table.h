// A hash table from bytes to a pointer or an index. A zeroed Table is empty. Keys are borrowed:
// their bytes must outlive the table. Look-ups alone are safe from many threads.
#pragma once

#include "base/arena.h"

typedef union {
    void *pointer;
    const void *constant;
    size_t index;
} TableSlot;

typedef struct {
    struct TableBucket *buckets;
    uint32_t count, capacity;
    Arena arena;
} Table;

// NULL if the key is not there.
TableSlot *table_find(const Table *table, Slice key);
// A zeroed slot for a key that is not there yet. It stays where it is until the table is freed.
TableSlot *table_add(Table *table, Slice key);
TableSlot *table_find_or_add(Table *table, Slice key);
void table_free(Table *table);
