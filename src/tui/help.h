// The screen behind `?`: every key, made from the table of actions, and what each glyph means.
#pragma once

#include "tui/action.h"
#include "tui/term/pen.h"

// In as many columns as fit. `top` is the first row shown, and is kept within the help.
void help_draw(Rect area, const bool is_left_out[ACTION_NONE], int *top);
