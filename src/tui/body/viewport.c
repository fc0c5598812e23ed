#include "tui/body/viewport.h"

#include "tui/scroll.h"

int viewport_walk(const Viewport *viewport, Spot *spot, int distance) {
    Rows *rows = viewport->rows;
    int count = 0;
    while (count < abs(distance) &&
           rows->type->step(rows, spot, distance < 0 ? SEARCH_BACK : SEARCH_ON))
        count++;
    return count;
}

static int count_from_cursor(const Viewport *viewport, int distance) {
    Spot spot = viewport->cursor;
    return viewport_walk(viewport, &spot, distance);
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

Spot viewport_fit(Viewport *viewport, int height) {
    // A jump may come before the window has a size.
    if (viewport->height == 0)
        viewport->cursor_row = height / 2;
    viewport->height = height;
    Nearby near = nearby(viewport);
    follow(viewport, &near);
    Spot top = viewport->cursor;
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

void viewport_jump(Viewport *viewport, Spot spot) {
    Spot shown = viewport->cursor;
    viewport_walk(viewport, &shown, -viewport->cursor_row);
    viewport->cursor = spot;
    for (int row = 0; row < viewport->height; row++) {
        if (shown.node == spot.node && shown.offset == spot.offset) {
            viewport->cursor_row = row;
            return;
        }
        viewport_walk(viewport, &shown, 1);
    }
    viewport->cursor_row = viewport->height / 2;
}
