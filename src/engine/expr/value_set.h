// The distinct values of a list, for look-ups in constant time.
#pragma once

#include "value/value.h"

typedef struct {
    Value distinct; // a list, in the order first seen
    uint32_t kinds; // a bit for each ValueKind among them
    const uint32_t *slots;
    size_t slot_count;
} ValueSet;

const ValueSet *value_set_new(Value list, Arena *arena);
bool value_set_has(const ValueSet *set, Value value);
