// The terminal: its keys and mouse, its modes, and what reaches it beside the screen. Each function
// named terminal_ may block on it.
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "loop/wakeup.h"
#include "tui/term/pen.h"

// A code point, or one of these.
typedef uint32_t Key;

enum {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 0x1b,
    INPUT_BACKSPACE = 0x7f,
    INPUT_UP = 0x110000, // past the last code point
    INPUT_DOWN,
    INPUT_LEFT,
    INPUT_RIGHT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_DELETE,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_OTHER, // a resize, or a key with no use
};

#define INPUT_CONTROL(letter) ((Key)((letter)&0x1f))

typedef struct {
    Key key;
    int x, y;       // of the mouse
    bool is_pasted; // and so text, never a command: line ends and tabs come as spaces
    bool ends_line; // it is such a space, for a line end
} Input;

// False when nothing is waiting.
bool input_read(Input *input);

static inline bool input_is_mouse(Input input) {
    return input.key >= INPUT_CLICK && input.key <= INPUT_WHEEL_DOWN;
}

// As help shows it: "j", "enter", "pgdn".
void input_write_name(Buffer *out, Key key);

// False, with the terminal untouched, where its type is unknown or cannot move the cursor,
// or where ncurses is missing, which it says.
bool terminal_open(void);
void terminal_close(void);
// Undoes the modes, if it is open, for a process that is about to die. Safe in a signal handler.
void terminal_abandon(void);

// Clears the screen in memory, and returns the whole of it. This one never blocks.
Rect terminal_begin_frame(void);
// Sends what was drawn. The cursor shows at a place whose x is not negative.
void terminal_end_frame(int cursor_x, int cursor_y);

typedef enum { TERMINAL_QUIET, TERMINAL_INPUT, TERMINAL_GONE } TerminalEvent;

// Sleeps until there is input or a resize, a wakeup has rung, or `timeout` has passed.
TerminalEvent terminal_wait(const Wakeup *wakeups, size_t wakeup_count, Nanos timeout);

// Puts text on the clipboard with OSC 52, which also works over SSH.
void terminal_copy(Slice text);

// Hands the terminal to `sh -c COMMAND sh ARGUMENT…` and returns its exit status. `input`, unless
// its `data` is NULL, is the command's standard input.
int terminal_run(const char *command, const char *first, const char *second, Slice input);
