#include "tui/body/rows.h"

#include "tui/term/scroll.h"

int viewport_walk(const Viewport *viewport, Position *position, int distance) {
    Rows *rows = viewport->rows;
    int count = 0;
    while (count < abs(distance) &&
           rows->type->step(rows, position, distance < 0 ? SEARCH_BACK : SEARCH_ON))
        count++;
    return count;
}

static int count_from_cursor(const Viewport *viewport, int distance) {
    Position position = viewport->cursor;
    return viewport_walk(viewport, &position, distance);
}

// The rows that one key can reach or bring into view, as a list that scroll.h can work on.
typedef struct {
    Scroll scroll;
    size_t count, cursor;
} Nearby;

static Nearby nearby(const Viewport *viewport) {
    int reach = viewport->height * 2 + 4;
    int above = count_from_cursor(viewport, -reach), below = count_from_cursor(viewport, reach);
    int top = above > viewport->cursor_row ? above - viewport->cursor_row : 0;
    return (Nearby){{.cursor = (size_t)above, .top = (size_t)top, .height = viewport->height},
                    (size_t)above + 1 + (size_t)below,
                    (size_t)above};
}

static void follow(Viewport *viewport, Nearby *near) {
    scroll_fit(&near->scroll, near->count, viewport->height);
    viewport_walk(viewport, &viewport->cursor, (int)near->scroll.cursor - (int)near->cursor);
    viewport->cursor_row = (int)near->scroll.cursor - (int)near->scroll.top;
}

Position viewport_fit(Viewport *viewport, int height) {
    // A jump may come before the window has a size.
    if (viewport->height == 0)
        viewport->cursor_row = height / 2;
    viewport->height = height;
    Nearby near = nearby(viewport);
    follow(viewport, &near);
    Position top = viewport->cursor;
    viewport_walk(viewport, &top, -viewport->cursor_row);
    return top;
}

bool viewport_act(Viewport *viewport, Action action) {
    if (action == ACTION_FIRST || action == ACTION_LAST) {
        Rows *rows = viewport->rows;
        viewport->cursor = rows->type->edge(rows, action == ACTION_LAST ? SEARCH_BACK : SEARCH_ON);
        return true;
    }
    Nearby near = nearby(viewport);
    if (!scroll_act(&near.scroll, action, near.count))
        return false;
    follow(viewport, &near);
    return true;
}

bool viewport_mouse(Viewport *viewport, Key key, int row) {
    Nearby near = nearby(viewport);
    bool is_on_cursor = scroll_mouse(&near.scroll, key, row, near.count);
    follow(viewport, &near);
    return is_on_cursor;
}

void viewport_jump(Viewport *viewport, Position position) {
    Position shown = viewport->cursor;
    viewport_walk(viewport, &shown, -viewport->cursor_row);
    viewport->cursor = position;
    for (int row = 0; row < viewport->height; row++) {
        if (shown.node == position.node && shown.offset == position.offset) {
            viewport->cursor_row = row;
            return;
        }
        viewport_walk(viewport, &shown, 1);
    }
    viewport->cursor_row = viewport->height / 2;
}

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
