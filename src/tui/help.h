// The screen behind `?`: every key, made from the table of actions, and what each glyph means.
#pragma once

#include "tui/term/pen.h"

// In as many columns as fit. `top` is the first row shown, and is kept within the help.
void help_draw(Rect area, int *top);
