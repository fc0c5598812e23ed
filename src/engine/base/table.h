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
// Frees it when the arena is released. It must stay where it is.
void table_free_with(Table *table, Arena *holder);

enum { INTERNER_HASHES = 512, INTERNER_LENGTHS = 61 };

// Copies bytes into an arena, unless it has copied the same lately. It forgets, because a table of
// all would cost more than it saves where little repeats.
typedef struct {
    Arena *arena;
    Slice recent[INTERNER_HASHES]; // by hash
    Slice last[INTERNER_LENGTHS];  // by length, which is quicker for a struct
} Interner;

// As arena_copy, but the copy may be shared and must not change.
Slice interner_copy(Interner *interner, Slice bytes);
// Structs are shared only if their padding is the same too.
#define INTERN_ARRAY(interner, items, count)                                                       \
    ((const void *)interner_copy((interner),                                                       \
                                 (Slice){(const char *)(items), (count) * sizeof *(items)})        \
         .data)
#define INTERN(interner, item) INTERN_ARRAY((interner), (item), 1)
