// A part of the screen.
#pragma once

#include <stdbool.h>

typedef struct {
    int x, y, width, height;
} Rect;

// Each takes a part off one side of `rect`, at most all of it, and returns that part.
Rect rect_take_top(Rect *rect, int height);
Rect rect_take_bottom(Rect *rect, int height);
Rect rect_take_left(Rect *rect, int width);
Rect rect_take_right(Rect *rect, int width);
bool rect_holds(Rect rect, int x, int y);
