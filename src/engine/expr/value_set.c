#include "expr/value_set.h"

// A slot holds an index into the distinct values, plus one; 0 is free.
static size_t find_slot(const ValueSet *set, Value value) {
    size_t mask = set->slot_count - 1;
    size_t slot = value_hash(value) & mask;
    while (set->slots[slot] && !value_equal(set->distinct.items[set->slots[slot] - 1], value))
        slot = (slot + 1) & mask;
    return slot;
}

const ValueSet *value_set_new(Value list, Arena *arena) {
    size_t slot_count = 2;
    while (slot_count < 2 * (size_t)list.len)
        slot_count *= 2;
    Value *distinct = arena_alloc(arena, list.len * sizeof *distinct);
    uint32_t *slots = ARENA_ARRAY(arena, uint32_t, slot_count);
    ValueSet *set = ARENA_NEW(arena, ValueSet);
    *set =
        (ValueSet){.distinct = value_list(distinct, 0), .slots = slots, .slot_count = slot_count};
    for (uint32_t i = 0; i < list.len; i++) {
        size_t slot = find_slot(set, list.items[i]);
        set->kinds |= 1U << list.items[i].kind;
        if (!slots[slot]) {
            distinct[set->distinct.len++] = list.items[i];
            slots[slot] = set->distinct.len;
        }
    }
    return set;
}

bool value_set_has(const ValueSet *set, Value value) {
    return set->slots[find_slot(set, value)] != 0;
}
