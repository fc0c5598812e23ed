#include "check/results.h"

enum { MOST_UNINDEXED = 16 };

typedef struct {
    Lazy lazy;
    const Results *results;
} LazyResults;

static void index_from(Results *results, size_t first) {
    const size_t count = results->members.count;
    for (size_t i = results->latest.count ? first : 0; count > MOST_UNINDEXED && i < count; i++) {
        Slice name = results->members.items[i].key;
        TableSlot *slot = table_find(&results->latest, name);
        (slot ? slot : table_add(&results->latest, name))->index = i;
    }
}

void results_add(Results *results, Slice name, Value value) {
    VECTOR_PUSH(&results->members, (Member){name, value_copy(value, &results->arena)});
    index_from(results, results->members.count - 1);
}

void results_withhold(Results *results, const Capture *capture, Value value) {
    VECTOR_PUSH(&results->withheld, (WithheldResult){capture, value_copy(value, &results->arena)});
}

void results_forget_withheld(Results *results) {
    if (results->withheld.items)
        VECTOR_FREE(&results->withheld);
}

Value results_find(const Results *results, Slice name) {
    if (results->latest.count) {
        const TableSlot *slot = table_find(&results->latest, name);
        return slot ? results->members.items[slot->index].value : (Value){0};
    }
    for (size_t i = results->members.count; i > 0; i--)
        if (slice_equal(results->members.items[i - 1].key, name))
            return results->members.items[i - 1].value;
    return (Value){0};
}

void results_truncate(Results *results, size_t count) {
    results->members.count = count;
    table_free(&results->latest);
    index_from(results, 0);
}

void results_revise(Results *results, size_t first, const Results *revised, bool keeps_values) {
    Results old = {0};
    for (size_t i = first; keeps_values && i < results->members.count; i++)
        results_add(&old, results->members.items[i].key, results->members.items[i].value);
    results_truncate(results, first);
    for (size_t i = 0; i < revised->members.count; i++) {
        Member member = revised->members.items[i];
        Value kept = results_find(&old, member.key);
        results_add(results, member.key, kept.kind == VALUE_ABSENT ? member.value : kept);
    }
    results_free(&old);
}

static Value find_result(const Lazy *lazy, Slice name, Arena *arena) {
    (void)arena;
    return results_find(((const LazyResults *)lazy)->results, name);
}

static Value list_names(const Lazy *lazy, Arena *arena) {
    const Results *results = ((const LazyResults *)lazy)->results;
    Value *names = ARENA_ARRAY(arena, Value, results->members.count);
    size_t count = 0;
    Table seen = {0};
    for (size_t i = 0; i < results->members.count; i++) {
        Slice name = results->members.items[i].key;
        if (!table_find(&seen, name)) {
            table_add(&seen, name);
            names[count++] = value_string(name);
        }
    }
    table_free(&seen);
    return value_list(names, count);
}

Value results_value(const Results *results, Arena *arena) {
    static const LazyType type = {.field = find_result, .keys = list_names};
    LazyResults *view = ARENA_NEW(arena, LazyResults);
    *view = (LazyResults){{&type}, results};
    return value_lazy(&view->lazy);
}

void results_free(Results *results) {
    // Most tasks capture nothing, and their place takes no memory until it is written to.
    if (!results->members.items && !results->arena.chunks && !results->withheld.items)
        return;
    arena_free(&results->arena);
    table_free(&results->latest);
    VECTOR_FREE(&results->members);
    VECTOR_FREE(&results->withheld);
}
