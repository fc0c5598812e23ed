// The line on which a list's filter is typed, and which then stays with its count.
#pragma once

#include "tui/explorer_state.h"

// Starts from the filter that is on.
void filter_bar_open(Explorer *explorer);
void filter_bar_type(Explorer *explorer, Key key);
// Takes its line off the bottom of the area, if it is shown. Returns the cursor's column, or -1.
int filter_bar_draw(Explorer *explorer, Rect *area);
// For the bottom line while it is typed: what can be typed, or what is wrong.
void filter_bar_draw_terms(const Query *query, Pen *pen);
