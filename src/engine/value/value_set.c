#include "value/value_set.h"

typedef struct ValueSetSlot {
    uint32_t hash;
    uint32_t position; // from 1; 0 in an empty slot
} ValueSetSlot;

enum { MAX_UNHASHED = 8 };

static inline bool same(Value a, Value b) {
    if (a.kind == VALUE_STRING && b.kind == VALUE_STRING)
        return value_set_same_text(value_text(a), value_text(b));
    return value_equal(a, b);
}

static uint32_t search(const Value *items, uint32_t count, Value value) {
    for (uint32_t i = 0; i < count; i++)
        if (same(items[i], value))
            return i;
    return VALUE_SET_NONE;
}

// The slot that holds the value, or the empty one where it belongs.
static ValueSetSlot *probe(const ValueSet *set, Value value, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        ValueSetSlot *slot = &set->slots[at & set->mask];
        if (!slot->position || (slot->hash == hash && same(set->items[slot->position - 1], value)))
            return slot;
    }
}

// Returns the index of an earlier item that is equal, or VALUE_SET_NONE.
static uint32_t add(ValueSet *set, uint32_t index) {
    Value item = set->items[index];
    if (!set->slots)
        return search(set->items, index, item);
    uint32_t hash = (uint32_t)value_hash(item);
    ValueSetSlot *slot = probe(set, item, hash);
    if (slot->position)
        return slot->position - 1;
    *slot = (ValueSetSlot){hash, index + 1};
    return VALUE_SET_NONE;
}

static ValueSet with_room_for(Value list, Arena *arena) {
    ValueSet set = {.items = list.items, .count = list.len};
    if (list.len > MAX_UNHASHED) {
        size_t capacity = MAX_UNHASHED;
        while (capacity < 2 * (size_t)list.len)
            capacity *= 2;
        set.mask = (uint32_t)(capacity - 1);
        set.slots = ARENA_ARRAY(arena, ValueSetSlot, capacity);
    }
    return set;
}

void value_set_extend(ValueSet *set, Value list, Arena *arena) {
    uint32_t indexed = set->count;
    if (!set->slots || 2 * (size_t)list.len > (size_t)set->mask + 1) {
        *set = with_room_for(list, arena);
        indexed = 0;
    }
    set->items = list.items;
    set->count = list.len;
    for (uint32_t i = indexed; i < list.len; i++) {
        set->kinds |= 1U << list.items[i].kind;
        uint32_t earlier = add(set, i);
        if (earlier != VALUE_SET_NONE && !set->repeat) {
            set->original = earlier;
            set->repeat = i;
        }
    }
}

ValueSet value_set_of(Value list, Arena *arena) {
    ValueSet set = {0};
    value_set_extend(&set, list, arena);
    return set;
}

uint32_t value_set_find(const ValueSet *set, Value value) {
    if (!set->slots)
        return search(set->items, set->count, value);
    uint32_t position = probe(set, value, (uint32_t)value_hash(value))->position;
    return position ? position - 1 : VALUE_SET_NONE;
}

Value value_set_distinct(Value list, Arena *arena) {
    ValueSet set = with_room_for(list, arena);
    Value *distinct = arena_alloc(arena, list.len * sizeof *distinct);
    size_t count = 0;
    for (uint32_t i = 0; i < list.len; i++) {
        if (add(&set, i) == VALUE_SET_NONE)
            distinct[count++] = list.items[i];
    }
    return value_list(distinct, count);
}
