// A cursor in a list that is longer than its window.
#pragma once

#include "tui/action.h"

typedef struct {
    size_t cursor, top;
    int height; // of the window, when it was last drawn
} Scroll;

// Moves the cursor, and returns whether the action is one that does.
bool scroll_act(Scroll *scroll, Action action, size_t count);
// Before drawing: keeps the cursor in the list and in the window, with some rows around it.
void scroll_fit(Scroll *scroll, size_t count, int height);
// Moves the window for the wheel, or the cursor to a clicked row of the window. Returns whether
// the click was on the cursor's own row, which opens it.
bool scroll_mouse(Scroll *scroll, Key key, int row, size_t count);
