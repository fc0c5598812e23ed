#include "kinds/sql/driver.h"

static Slice skip_past(Slice text, Slice end) {
    const size_t at = slice_find(text, end);
    return slice_skip(text, at == SLICE_NOT_FOUND ? text.len : at + end.len);
}

Slice sql_skip_comments(Slice query) {
    for (;;) {
        if (ascii_is_space(slice_at(query, 0)) || slice_at(query, 0) == ';')
            query = slice_skip(query, 1);
        else if (slice_starts_with(query, SLICE("--")))
            query = skip_past(query, SLICE("\n"));
        else if (slice_starts_with(query, SLICE("/*")))
            query = skip_past(slice_skip(query, 2), SLICE("*/"));
        else
            return query;
    }
}

Slice sql_first_word(Slice query) {
    query = sql_skip_comments(query);
    size_t size = 0;
    while (ascii_is_letter(slice_at(query, size)))
        size++;
    return slice_take(query, size);
}

Slice sql_plain_time(Value time, Arena *arena) {
    Buffer text = {0};
    instant_write(&text, value_instant(time));
    text.data[SLICE("2024-05-01").len] = ' ';
    text.len -= SLICE("Z").len;
    return buffer_finish(&text, arena);
}

bool sql_check_param_count(const SqlQuery *query, size_t wanted) {
    if (wanted != query->param_count)
        rows_fail(query->result, "the query takes %zu parameter%s, but params has %zu", wanted,
                  wanted == 1 ? "" : "s", query->param_count);
    return wanted == query->param_count;
}

bool sql_open_library(Library *library, SqlResult *result) {
    Error error = {0};
    if (library_open(library, &result->arena, &error))
        return true;
    rows_fail(result, "%.*s", SLICE_ARG(error.message));
    return false;
}
