// The help, made from the table of actions.
#pragma once

#include "tui/action.h"
#include "tui/pen.h"

// In as many columns as fit. `top` is the first row shown, and is kept within the help.
void help_view_draw(Rect area, int *top);

// An action's first key, or all of them: "y c", "j ↓".
void help_view_write_keys(Buffer *out, Action action, bool all);
