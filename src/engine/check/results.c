#include "check/results.h"

#include "base/table.h"

typedef struct {
    Lazy lazy;
    const Results *results;
} LazyResults;

void results_add(Results *results, Slice name, Value value) {
    VECTOR_PUSH(&results->members, (Member){name, value_copy(value, &results->arena)});
}

Value results_find(const Results *results, Slice name) {
    for (size_t i = results->members.count; i > 0; i--)
        if (slice_equal(results->members.items[i - 1].key, name))
            return results->members.items[i - 1].value;
    return (Value){0};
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
    static const LazyType type = {find_result, list_names};
    LazyResults *view = ARENA_NEW(arena, LazyResults);
    *view = (LazyResults){{&type}, results};
    return value_lazy(&view->lazy);
}

void results_free(Results *results) {
    arena_free(&results->arena);
    VECTOR_FREE(&results->members);
}
