#include "expr/subset.h"

#include "expr/typo.h"

typedef struct {
    Arena *arena;
    Difference *differences;
    size_t max, total;
    Slice meant;
} Walk;

static bool goes_on(const Walk *walk) {
    return walk->max > 0 || walk->total == 0;
}

static void visit(Walk *walk, Value whole, Value part, const Path *path) {
    part = value_force(part, walk->arena);
    if (part.kind == VALUE_OBJECT && (whole.kind == VALUE_OBJECT || whole.kind == VALUE_LAZY)) {
        for (uint32_t i = 0; i < part.len && goes_on(walk); i++) {
            const Member *member = &part.members[i];
            Value field = value_field(whole, member->key, walk->arena);
            if (field.kind == VALUE_ABSENT && walk->total == 0)
                walk->meant = typo_find_key(whole, member->key, walk->arena);
            visit(walk, field, member->value, &(Path){.parent = path, .key = member->key});
        }
    } else if (part.kind == VALUE_LIST && whole.kind == VALUE_LIST && whole.len == part.len) {
        for (uint32_t i = 0; i < part.len && goes_on(walk); i++)
            visit(walk, whole.items[i], part.items[i], &(Path){.parent = path, .index = i});
    } else if (!value_equal(whole, part)) {
        if (walk->total < walk->max)
            walk->differences[walk->total] =
                (Difference){path_copy(path, walk->arena), whole, part};
        walk->total++;
    }
}

size_t subset_differences(Value whole, Value part, Arena *arena, Difference *differences,
                          size_t max, Slice *meant) {
    Walk walk = {.arena = arena, .differences = differences, .max = max};
    visit(&walk, whole, part, NULL);
    *meant = walk.meant;
    return walk.total;
}
