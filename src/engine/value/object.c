#include "value/object.h"

#include "base/memory.h"

enum { MOST_UNINDEXED = 24 };

// An index is a power of two of slots, at most half full. Each holds a position plus one, or 0.
static size_t count_slots(size_t members) {
    return (size_t)4 << (63 - __builtin_clzll(members));
}

// The slot that holds the key, or else the empty one where it belongs.
static size_t probe(const uint32_t *slots, size_t slot_count, const Member *members, Slice key) {
    // An address differs from run to run, so a server cannot choose keys that collide.
    size_t slot = slice_hash(key, (uintptr_t)&probe) & (slot_count - 1);
    while (slots[slot] && !slice_equal(members[slots[slot] - 1].key, key))
        slot = (slot + 1) & (slot_count - 1);
    return slot;
}

static size_t fill_index(uint32_t *slots, size_t slot_count, const Member *members, size_t count) {
    memset(slots, 0, slot_count * sizeof *slots);
    for (size_t i = 0; i < count; i++) {
        size_t slot = probe(slots, slot_count, members, members[i].key);
        if (slots[slot])
            return i;
        slots[slot] = (uint32_t)i + 1;
    }
    return count;
}

static __attribute__((noinline)) size_t build_indexed(const Member *members, size_t count,
                                                      Arena *arena, Value *object) {
    size_t slot_count = count_slots(count);
    if (!object) {
        uint32_t *slots = memory_alloc(slot_count * sizeof *slots);
        size_t repeat = fill_index(slots, slot_count, members, count);
        free(slots);
        return repeat;
    }
    Member *copy = arena_alloc(arena, count * sizeof *copy + slot_count * sizeof(uint32_t));
    memcpy(copy, members, count * sizeof *copy);
    *object = (Value){
        .kind = VALUE_OBJECT, .flags = VALUE_INDEXED, .len = (uint32_t)count, .members = copy};
    return fill_index((uint32_t *)(copy + count), slot_count, copy, count);
}

static const Member *search(const Member *members, size_t count, Slice key) {
    for (size_t i = 0; i < count; i++) {
        if (slice_equal(members[i].key, key))
            return &members[i];
    }
    return NULL;
}

// One of 64 bits. Keys with different bits differ, which spares most comparisons.
static uint64_t key_bit(Slice key) {
    if (key.len == 0)
        return 1;
    size_t first = (unsigned char)key.data[0], last = (unsigned char)key.data[key.len - 1];
    return (uint64_t)1 << ((key.len * 9 + first * 5 + last) & 63);
}

size_t object_build(const Member *members, size_t count, Arena *arena, Value *object) {
    if (count > MOST_UNINDEXED)
        return build_indexed(members, count, arena, object);
    uint64_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = key_bit(members[i].key);
        if ((seen & bit) && search(members, i, members[i].key))
            return i;
        seen |= bit;
    }
    if (object) {
        const Member *copy = ARENA_COPY_ARRAY(arena, members, count);
        *object = (Value){.kind = VALUE_OBJECT, .len = (uint32_t)count, .members = copy};
    }
    return count;
}

static int compare_with_member(const void *key, const void *member) {
    return slice_compare_caseless(*(const Slice *)key, ((const Member *)member)->key);
}

static const Member *search_caseless(Value object, Slice key) {
    if (object.flags & VALUE_SORTED && object.len > MOST_UNINDEXED)
        return bsearch(&key, object.members, object.len, sizeof(Member), compare_with_member);
    for (size_t i = 0; i < object.len; i++) {
        if (slice_equal_caseless(object.members[i].key, key))
            return &object.members[i];
    }
    return NULL;
}

const Member *object_find(Value object, Slice key) {
    if (object.flags & VALUE_CASELESS)
        return search_caseless(object, key);
    if (!(object.flags & VALUE_INDEXED))
        return search(object.members, object.len, key);
    const uint32_t *slots = (const uint32_t *)(object.members + object.len);
    uint32_t found = slots[probe(slots, count_slots(object.len), object.members, key)];
    return found ? &object.members[found - 1] : NULL;
}
