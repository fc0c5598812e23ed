#include "tui/term/scroll.h"

enum { MARGIN = 2, WHEEL_ROWS = 3 };

static size_t less(size_t from, size_t amount) {
    return from > amount ? from - amount : 0;
}

static size_t at_most(size_t amount, size_t most) {
    return amount < most ? amount : most;
}

static void shift(Scroll *scroll, bool down, size_t rows, size_t count) {
    scroll->top = down ? scroll->top + rows : less(scroll->top, rows);
    scroll->cursor =
        at_most(down ? scroll->cursor + rows : less(scroll->cursor, rows), less(count, 1));
}

bool scroll_act(Scroll *scroll, Action action, size_t count) {
    size_t page = scroll->height > 1 ? (size_t)scroll->height - 1 : 1;
    switch (action) {
    case ACTION_UP:
        scroll->cursor = less(scroll->cursor, 1);
        return true;
    case ACTION_DOWN:
        scroll->cursor = at_most(scroll->cursor + 1, less(count, 1));
        return true;
    case ACTION_HALF_PAGE_UP:
    case ACTION_HALF_PAGE_DOWN:
        shift(scroll, action == ACTION_HALF_PAGE_DOWN, (page + 1) / 2, count);
        return true;
    case ACTION_PAGE_UP:
    case ACTION_PAGE_DOWN:
        shift(scroll, action == ACTION_PAGE_DOWN, page, count);
        return true;
    case ACTION_FIRST:
        scroll->cursor = 0;
        return true;
    case ACTION_LAST:
        scroll->cursor = less(count, 1);
        return true;
    default:
        return false;
    }
}

void scroll_fit(Scroll *scroll, size_t count, int height) {
    scroll->height = height;
    size_t rows = height > 0 ? (size_t)height : 1, margin = at_most(MARGIN, (rows - 1) / 2);
    scroll->cursor = at_most(scroll->cursor, less(count, 1));
    scroll->top = at_most(scroll->top, less(scroll->cursor, margin));
    if (scroll->top + rows <= scroll->cursor + margin)
        scroll->top = scroll->cursor + margin + 1 - rows;
    scroll->top = at_most(scroll->top, less(count, rows));
}

bool scroll_mouse(Scroll *scroll, Key key, int row, size_t count) {
    if (key != INPUT_CLICK) {
        shift(scroll, key == INPUT_WHEEL_DOWN, WHEEL_ROWS, count);
        return false;
    }
    size_t clicked = scroll->top + (size_t)row, before = scroll->cursor;
    if (row < 0 || clicked >= count)
        return false;
    scroll->cursor = clicked;
    return clicked == before;
}
