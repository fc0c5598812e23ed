// A cursor in rows that are never counted, and the window around it.
#pragma once

#include "tui/action.h"
#include "tui/body/rows.h"

typedef struct {
    Rows *rows;
    Spot cursor;
    int cursor_row; // in the window; viewport_fit brings it within
    int height;
} Viewport;

// Before drawing: keeps some rows around the cursor and the window full. Returns the top row.
Spot viewport_fit(Viewport *viewport, int height);
// Moves the cursor, and returns whether the action is one that does.
bool viewport_act(Viewport *viewport, Action action);
// As scroll_mouse.
bool viewport_mouse(Viewport *viewport, Key key, int row);
// The window stays if it shows that row, and is centred on it otherwise.
void viewport_jump(Viewport *viewport, Spot spot);

// Moves a spot down, or up if `distance` is negative, and returns how many rows it came.
int viewport_walk(const Viewport *viewport, Spot *spot, int distance);
