#include "tui/rect.h"

static int within(int amount, int most) {
    return amount < 0 ? 0 : amount > most ? most : amount;
}

Rect rect_take_top(Rect *rect, int height) {
    Rect part = *rect;
    part.height = within(height, rect->height);
    rect->y += part.height;
    rect->height -= part.height;
    return part;
}

Rect rect_take_bottom(Rect *rect, int height) {
    Rect part = *rect;
    *rect = rect_take_top(&part, part.height - height);
    return part;
}

Rect rect_take_left(Rect *rect, int width) {
    Rect part = *rect;
    part.width = within(width, rect->width);
    rect->x += part.width;
    rect->width -= part.width;
    return part;
}

Rect rect_take_right(Rect *rect, int width) {
    Rect part = *rect;
    *rect = rect_take_left(&part, part.width - width);
    return part;
}

bool rect_holds(Rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}
