#include "base/fields.h"

#include "base/text.h"

#include <stdlib.h>

Slice fields_find(Fields fields, Slice name) {
    for (size_t i = 0; i < fields.count; i++) {
        if (slice_equal_caseless(fields.items[i].name, name))
            return fields.items[i].value.data ? fields.items[i].value : SLICE("");
    }
    return (Slice){0};
}

bool fields_equal(Fields a, Fields b) {
    if (a.count != b.count)
        return false;
    for (size_t i = 0; i < a.count; i++) {
        if (!slice_equal(a.items[i].name, b.items[i].name) ||
            !slice_equal(a.items[i].value, b.items[i].value))
            return false;
    }
    return true;
}

Fields fields_copy(Fields fields, Arena *arena) {
    Field *items = arena_alloc(arena, fields.count * sizeof *items);
    for (size_t i = 0; i < fields.count; i++) {
        items[i].name = arena_copy(arena, fields.items[i].name);
        items[i].value = arena_copy(arena, fields.items[i].value);
    }
    return (Fields){items, fields.count};
}

// qsort is not stable, so it sorts pointers, and their addresses break ties.
static int compare_places(const void *left, const void *right, void *order) {
    const Field *a = *(const Field *const *)left, *b = *(const Field *const *)right;
    int by_name = *(FieldOrder *)order == FIELDS_BY_BYTES
                      ? slice_compare(a->name, b->name)
                      : slice_compare_caseless(a->name, b->name);
    return by_name ? by_name : (a > b) - (a < b);
}

Fields fields_sorted(Fields fields, FieldOrder order, Arena *arena) {
    Field *items = arena_alloc(arena, fields.count * sizeof *items);
    Arena mark = *arena;
    const Field **places = arena_alloc(arena, fields.count * sizeof *places);
    for (size_t i = 0; i < fields.count; i++)
        places[i] = &fields.items[i];
    qsort_r(places, fields.count, sizeof *places, compare_places, &order);
    for (size_t i = 0; i < fields.count; i++)
        items[i] = *places[i];
    arena_rewind(arena, mark);
    return (Fields){items, fields.count};
}

static Slice join_values(const Field *repeats, size_t count, Arena *arena) {
    if (count == 1)
        return repeats->value;
    Buffer joined = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_append_text(&joined, i ? ", " : "");
        buffer_append(&joined, repeats[i].value);
    }
    return buffer_finish(&joined, arena);
}

Fields fields_merged(Fields headers, Arena *arena) {
    const Field *sorted = fields_sorted(headers, FIELDS_WITHOUT_CASE, arena).items;
    Field *merged = arena_alloc(arena, headers.count * sizeof *merged);
    size_t count = 0;
    for (size_t first = 0, end = 0; first < headers.count; first = end) {
        while (end < headers.count && slice_equal_caseless(sorted[end].name, sorted[first].name))
            end++;
        merged[count++] = (Field){text_lower(sorted[first].name, arena),
                                  join_values(&sorted[first], end - first, arena)};
    }
    return (Fields){merged, count};
}

bool fields_declare_json(Fields headers) {
    Slice rest = fields_find(headers, SLICE("Content-Type"));
    Slice type = slice_trim(slice_split(&rest, ';'));
    Slice suffix = SLICE("+json");
    return slice_is_caseless(type, "application/json") ||
           (type.len > suffix.len && slice_ends_with_caseless(type, suffix));
}
