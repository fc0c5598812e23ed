#include "value/diff.h"

#include "value/value.h"

typedef struct {
    Arena *arena;
    Difference *differences;
    size_t count, max;
} Diff;

static void compare(Diff *diff, const Path *path, Value left, Value right);

static Value item_at(Value list, size_t index) {
    return index < list.len ? list.items[index] : value_of_kind(VALUE_ABSENT);
}

static void compare_lists(Diff *diff, const Path *path, Value left, Value right) {
    for (size_t i = 0; i < left.len || i < right.len; i++)
        compare(diff, &(Path){.parent = path, .index = i}, item_at(left, i), item_at(right, i));
}

static void compare_objects(Diff *diff, const Path *path, Value left, Value right) {
    uint8_t caseless = (left.flags | right.flags) & VALUE_CASELESS;
    left.flags |= caseless;
    right.flags |= caseless;
    // Two versions of an object mostly have their keys in one order, and need no look-up so far.
    size_t alike = 0;
    for (; alike < left.len && alike < right.len &&
           slice_equal(left.members[alike].key, right.members[alike].key);
         alike++)
        compare(diff, &(Path){.parent = path, .key = left.members[alike].key},
                left.members[alike].value, right.members[alike].value);
    for (size_t i = alike; i < left.len; i++) {
        Member member = left.members[i];
        compare(diff, &(Path){.parent = path, .key = member.key}, member.value,
                value_field(right, member.key, diff->arena));
    }
    for (size_t i = alike; i < right.len; i++) {
        Member member = right.members[i];
        if (!object_find(left, member.key))
            compare(diff, &(Path){.parent = path, .key = member.key}, value_of_kind(VALUE_ABSENT),
                    member.value);
    }
}

static bool is_written_alike(Value left, Value right) {
    return left.kind == right.kind && (left.kind == VALUE_STRING || left.kind == VALUE_NUMBER) &&
           slice_equal(value_text(left), value_text(right));
}

static void compare(Diff *diff, const Path *path, Value left, Value right) {
    if (is_written_alike(left, right))
        return;
    left = value_force(left, diff->arena);
    right = value_force(right, diff->arena);
    if (left.kind == VALUE_LIST && right.kind == VALUE_LIST) {
        compare_lists(diff, path, left, right);
    } else if (left.kind == VALUE_OBJECT && right.kind == VALUE_OBJECT) {
        compare_objects(diff, path, left, right);
    } else if (!value_equal(left, right)) {
        if (diff->count < diff->max)
            diff->differences[diff->count] =
                (Difference){path_copy(path, diff->arena), left, right};
        diff->count++;
    }
}

size_t diff_values(Value left, Value right, Arena *arena, Difference *differences, size_t max) {
    Diff diff = {.arena = arena, .differences = differences, .max = max};
    compare(&diff, NULL, left, right);
    return diff.count;
}
