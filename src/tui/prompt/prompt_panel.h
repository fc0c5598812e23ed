// The prompt's result, or the assertion that is about to be added, below whichever screen is open.
#pragma once

#include "tui/explorer_state.h"

// Takes its rows off the bottom of the area.
void prompt_panel_draw(Explorer *explorer, Rect *area);
