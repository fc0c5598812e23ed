#include "value/value.h"

#include "base/memory.h"
#include "value/number.h"
#include "value/object.h"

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
        return value.lazy->type->field(value.lazy, key, arena);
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
