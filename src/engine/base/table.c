#include "base/table.h"

#include "base/memory.h"

#define uthash_fatal(message) memory_exhausted()
#define HASH_FUNCTION(key, len, hash)                                                              \
    ((hash) = (unsigned)slice_hash((Slice){(const char *)(key), (len)}, 0))
#include <uthash.h>

typedef struct TableEntry {
    TableSlot slot;
    UT_hash_handle hh;
} TableEntry;

TableSlot *table_find(const Table *table, Slice key) {
    TableEntry *entry = NULL;
    const char *bytes = key.len ? key.data : "";
    HASH_FIND(hh, table->entries, bytes, (unsigned)key.len, entry);
    return entry ? &entry->slot : NULL;
}

TableSlot *table_add(Table *table, Slice key) {
    TableEntry *entry = ARENA_NEW(&table->arena, TableEntry);
    const char *bytes = key.len ? key.data : "";
    HASH_ADD_KEYPTR(hh, table->entries, bytes, (unsigned)key.len, entry);
    return &entry->slot;
}

void table_free(Table *table) {
    HASH_CLEAR(hh, table->entries);
    arena_free(&table->arena);
}
