// An index over an array of values, which finds an equal one in constant time.
#pragma once

#include "value/value.h"

typedef struct {
    const Value *items;
    uint32_t count;
    uint32_t mask;
    struct ValueSetSlot *slots; // NULL for a few items, which are searched in turn
    uint32_t original, repeat;  // the first two equal items; `repeat` is 0 where all differ
} ValueSet;

#define VALUE_SET_NONE UINT32_MAX

// Borrows the list's items.
ValueSet value_set_of(Value list, Arena *arena);
// The index of the first equal item, or VALUE_SET_NONE.
uint32_t value_set_find(const ValueSet *set, Value value);
