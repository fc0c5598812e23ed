// The scratch request: a screen on which a request is changed, sent, and written into a plan.
#pragma once

#include "tui/explorer_state.h"

// These need the record locked.

// For ACTION_SCRATCH, a copy of the selected request; for ACTION_BLANK_SCRATCH, a blank one.
void scratch_open(Explorer *explorer, Action action);
bool scratch_is_open(const Explorer *explorer);
// Returns whether it took the input.
bool scratch_take_input(Explorer *explorer, Input input);
// Before each frame.
void scratch_follow(Explorer *explorer);
// The whole screen. Sets the cursor's place, with an x of -1 for none. Returns whether it wants
// another frame at once.
bool scratch_draw(Explorer *explorer, Rect area, Rect bottom, int *cursor_x, int *cursor_y);

// With the record unlocked: does what a key has asked for. Returns whether there was anything.
bool scratch_work(Explorer *explorer);
// Whether the screen may change without a key.
bool scratch_is_busy(const Explorer *explorer);
void scratch_free(Explorer *explorer);
