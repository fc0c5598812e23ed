// An index over an array of values, which finds an equal one in constant time.
#pragma once

#include "value/value.h"

typedef struct {
    const Value *items;
    uint32_t count;
    uint32_t kinds; // a bit for each ValueKind among the items
    uint32_t mask;
    struct ValueSetSlot *slots; // NULL for a few items, which are searched in turn
    uint32_t original, repeat;  // the first two equal items; `repeat` is 0 where all differ
} ValueSet;

#define VALUE_SET_NONE UINT32_MAX

// Keys and the choices of an enum are short, and a call to memcmp costs more than comparing them.
static inline bool value_set_same_text(Slice a, Slice b) {
    enum { WORD = sizeof(uint32_t) };
    if (a.len != b.len)
        return false;
    if (a.len < WORD)
        return !a.len || (a.data[0] == b.data[0] && a.data[a.len / 2] == b.data[a.len / 2] &&
                          a.data[a.len - 1] == b.data[a.len - 1]);
    size_t last = a.len - WORD;
    for (size_t at = 0; at < last; at += WORD)
        if (memcmp(a.data + at, b.data + at, WORD) != 0)
            return false;
    return memcmp(a.data + last, b.data + last, WORD) == 0;
}

// Borrows the list's items.
ValueSet value_set_of(Value list, Arena *arena);
// Makes it the set of a list that starts with the items it has. A zeroed set is empty.
void value_set_extend(ValueSet *set, Value list, Arena *arena);
// The index of the first equal item, or VALUE_SET_NONE.
uint32_t value_set_find(const ValueSet *set, Value value);

// The list without its repeats, in the order first seen.
Value value_set_distinct(Value list, Arena *arena);
