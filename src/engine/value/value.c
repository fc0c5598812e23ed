#include "value/value.h"

#include "base/memory.h"
#include "value/number.h"

#include <stdatomic.h>

Value value_integer(Arena *arena, int64_t integer) {
    return value_of_text(VALUE_NUMBER, number_of_int64(integer, arena));
}

Value value_object(Arena *arena, const Member *members, size_t count) {
    Value object = {0};
    // Where a caller lets a key repeat, all members are kept and a look-up finds the first.
    if (object_build(members, count, arena, &object) < count)
        object = (Value){.kind = VALUE_OBJECT,
                         .len = (uint32_t)count,
                         .members = ARENA_COPY_ARRAY(arena, members, count)};
    return object;
}

Value value_field(Value value, Slice key, Arena *arena) {
    if (value.kind == VALUE_LAZY)
        return value.lazy->type->field_at
                   ? value.lazy->type->field_at(value.lazy, value.len, key, arena)
                   : value.lazy->type->field(value.lazy, key, arena);
    const Member *member = value.kind == VALUE_OBJECT ? object_find(value, key) : NULL;
    return member ? member->value : value_of_kind(VALUE_ABSENT);
}

Value value_force(Value value, Arena *arena) {
    if (value.kind != VALUE_LAZY)
        return value;
    Value keys = value.lazy->type->keys(value.lazy, arena);
    Member *members = MEMORY_ARRAY(Member, keys.len);
    for (size_t i = 0; i < keys.len; i++) {
        Slice key = value_text(keys.items[i]);
        members[i] = (Member){key, value_field(value, key, arena)};
    }
    Value object = value_object(arena, members, keys.len);
    object.flags |= value.flags & VALUE_CASELESS;
    free(members);
    return object;
}

static Value copy_object(Value object, Arena *arena) {
    Value copy = value_object(arena, object.members, object.len);
    copy.flags |= object.flags & (VALUE_CASELESS | VALUE_SORTED);
    Member *members = (Member *)copy.members;
    for (size_t i = 0; i < copy.len; i++)
        members[i] =
            (Member){arena_copy(arena, members[i].key), value_copy(members[i].value, arena)};
    return copy;
}

Value value_copy(Value value, Arena *arena) {
    switch (value.kind) {
    case VALUE_NUMBER:
    case VALUE_STRING:
    case VALUE_BYTES:
        value.text = arena_copy(arena, value_text(value)).data;
        return value;
    case VALUE_LIST: {
        Value *items = arena_alloc(arena, value.len * sizeof *items);
        for (size_t i = 0; i < value.len; i++)
            items[i] = value_copy(value.items[i], arena);
        return value_list(items, value.len);
    }
    case VALUE_OBJECT:
        return copy_object(value, arena);
    case VALUE_LAZY: {
        Arena scratch = {0};
        Value copy = copy_object(value_force(value, &scratch), arena);
        arena_free(&scratch);
        return copy;
    }
    default:
        return value;
    }
}

static bool lists_equal(Value a, Value b) {
    for (size_t i = 0; i < a.len; i++) {
        if (!value_equal(a.items[i], b.items[i]))
            return false;
    }
    return true;
}

static bool objects_equal(Value a, Value b) {
    if ((a.flags | b.flags) & VALUE_CASELESS) {
        // The keys of the caseless one differ without case, so each finds a partner of its own.
        if (!(a.flags & VALUE_CASELESS))
            return objects_equal(b, a);
        b.flags |= VALUE_CASELESS;
    }
    for (size_t i = 0; i < a.len; i++) {
        Slice key = a.members[i].key;
        const Member *partner =
            slice_equal(key, b.members[i].key) ? &b.members[i] : object_find(b, key);
        if (!partner || !value_equal(a.members[i].value, partner->value))
            return false;
    }
    return true;
}

static ValueKind compared_kind(Value value) {
    return value.kind == VALUE_BYTES ? VALUE_STRING : value.kind;
}

bool value_equal(Value a, Value b) {
    if (a.kind == VALUE_LAZY || b.kind == VALUE_LAZY) {
        Arena scratch = {0};
        bool equal = value_equal(value_force(a, &scratch), value_force(b, &scratch));
        arena_free(&scratch);
        return equal;
    }
    if (compared_kind(a) != compared_kind(b))
        return false;
    switch (compared_kind(a)) {
    case VALUE_BOOLEAN:
        return a.boolean == b.boolean;
    case VALUE_NUMBER:
        return number_compare(value_text(a), value_text(b)) == 0;
    case VALUE_STRING:
        return slice_equal(value_text(a), value_text(b));
    case VALUE_LIST:
        return a.len == b.len && lists_equal(a, b);
    case VALUE_OBJECT:
        return a.len == b.len && objects_equal(a, b);
    case VALUE_DURATION:
        return a.duration == b.duration;
    case VALUE_TIME:
        return instant_compare(value_instant(a), value_instant(b)) == 0;
    default:
        return true;
    }
}

static uint64_t mix(uint64_t hash, uint64_t word) {
    return slice_hash((Slice){(const char *)&word, sizeof word}, hash);
}

// Without case, since a caseless object can equal one that is not.
static uint64_t hash_key(Slice key) {
    uint64_t hash = 0;
    for (size_t i = 0; i < key.len; i++)
        hash = hash * 257 + ((unsigned char)key.data[i] | 0x20U);
    return hash;
}

uint64_t value_hash(Value value) {
    uint64_t hash = compared_kind(value);
    switch (compared_kind(value)) {
    case VALUE_BOOLEAN:
        return mix(hash, value.boolean);
    case VALUE_NUMBER:
        return number_hash(value_text(value));
    case VALUE_STRING:
        return slice_hash(value_text(value), hash);
    case VALUE_LIST:
        for (size_t i = 0; i < value.len; i++)
            hash = mix(hash, value_hash(value.items[i]));
        return hash;
    case VALUE_OBJECT:
        for (size_t i = 0; i < value.len; i++)
            hash += mix(hash_key(value.members[i].key), value_hash(value.members[i].value));
        return hash;
    case VALUE_DURATION:
        return mix(hash, (uint64_t)value.duration);
    case VALUE_TIME:
        return mix(mix(hash, (uint64_t)value.seconds), value.len);
    case VALUE_LAZY: {
        Arena scratch = {0};
        hash = value_hash(value_force(value, &scratch));
        arena_free(&scratch);
        return hash;
    }
    default:
        return hash;
    }
}

const char *value_kind_name(ValueKind kind) {
    static const char *const names[] = {
        [VALUE_ABSENT] = "absent",      [VALUE_NIL] = "nil",       [VALUE_BOOLEAN] = "boolean",
        [VALUE_NUMBER] = "number",      [VALUE_STRING] = "string", [VALUE_LIST] = "list",
        [VALUE_OBJECT] = "object",      [VALUE_BYTES] = "bytes",   [VALUE_DURATION] = "duration",
        [VALUE_NOT_APPLICABLE] = "n/a", [VALUE_LAZY] = "object",   [VALUE_TIME] = "time",
    };
    return names[kind];
}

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

struct SharedValue {
    atomic_uint references;
    Value value;
    Arena arena;
};

static void release(void *resource) {
    SharedValue *shared = resource;
    if (atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    arena_free(&shared->arena);
    free(shared);
}

SharedValue *shared_value_new(Value value, Arena *holder) {
    SharedValue *shared = MEMORY_NEW(SharedValue);
    shared->value = value_copy(value, &shared->arena);
    shared_value_hold(shared, holder);
    return shared;
}

Value shared_value_hold(SharedValue *shared, Arena *holder) {
    if (!shared)
        return (Value){0};
    atomic_fetch_add(&shared->references, 1);
    arena_on_release(holder, release, shared);
    return shared->value;
}
