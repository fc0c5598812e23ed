// The screen's last line: the screens and useful keys, or a notice, a question or the search.
#pragma once

#include "tui/explorer_state.h"

// Returns the cursor's column, or -1.
int bottom_line_draw(Explorer *explorer, Rect line);
// An action's key and hint, if they fit whole.
void bottom_line_draw_hint(Pen *pen, Action action);
