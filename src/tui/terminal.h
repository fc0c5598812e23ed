// The terminal's modes, and what reaches it beside the screen. Each of these may block on it.
#pragma once

#include "base/clock.h"
#include "loop/wakeup.h"
#include "tui/rect.h"

// False, with the terminal untouched, where its type is unknown or cannot move the cursor.
bool terminal_open(void);
void terminal_close(void);
// Undoes the modes, if it is open, for a process that is about to die. Safe in a signal handler.
void terminal_abandon(void);

// Clears the screen in memory, and returns the whole of it. This one never blocks.
Rect terminal_begin_frame(void);
// Sends what was drawn. The cursor shows at a place whose x is not negative.
void terminal_end_frame(int cursor_x, int cursor_y);

typedef enum { TERMINAL_QUIET, TERMINAL_INPUT, TERMINAL_GONE } TerminalNews;

// Sleeps until there is input or a resize, a wakeup has rung, or `timeout` has passed.
TerminalNews terminal_wait(const Wakeup *wakeups, size_t wakeup_count, Nanos timeout);

// Puts text on the clipboard with OSC 52, which also works over SSH.
void terminal_copy(Slice text);

// Hands the terminal to `sh -c COMMAND sh ARGUMENT…` and returns its exit status. `input`, unless
// its `data` is NULL, is the command's standard input.
int terminal_run(const char *command, const char *first, const char *second, Slice input);
