#include "tui/body/match.h"

#include "tui/search.h"

enum { BACKWARD_STRIDE = 16 << 10 };

size_t match_from(Slice text, Slice query, size_t from) {
    size_t found = search_find(slice_skip(text, from), query);
    return found == SLICE_NOT_FOUND ? found : from + found;
}

static size_t last_between(Slice text, Slice query, size_t from, size_t end) {
    Slice near = slice_take(text, end + query.len - 1);
    size_t last = SLICE_NOT_FOUND;
    for (size_t at; (at = match_from(near, query, from)) != SLICE_NOT_FOUND; from = at + 1)
        last = at;
    return last;
}

static size_t back_by(size_t offset, size_t distance) {
    return offset > distance ? offset - distance : 0;
}

size_t match_before(Slice text, Slice query, size_t end) {
    size_t found = SLICE_NOT_FOUND;
    for (; end > 0 && found == SLICE_NOT_FOUND; end = back_by(end, BACKWARD_STRIDE))
        found = last_between(text, query, back_by(end, BACKWARD_STRIDE), end);
    return found;
}

// A match that starts before the offset and ends after it.
static size_t match_across(Slice text, Slice query, size_t offset) {
    return query.len ? last_between(text, query, back_by(offset, query.len - 1), offset)
                     : SLICE_NOT_FOUND;
}

void match_draw_row(Pen *pen, Role role, Slice text, Slice row) {
    size_t start = (size_t)(row.data - text.data);
    size_t entering = match_across(text, pen->search, start);
    size_t leaving = match_across(text, pen->search, start + row.len);
    size_t head = entering == SLICE_NOT_FOUND ? 0 : entering + pen->search.len - start;
    size_t tail = leaving == SLICE_NOT_FOUND ? row.len : back_by(leaving, start);
    pen_text(pen, ROLE_MATCH, slice_take(row, head));
    pen_text(pen, role, slice_skip(slice_take(row, tail), head));
    pen_text(pen, ROLE_MATCH, slice_skip(row, tail > head ? tail : head));
}
