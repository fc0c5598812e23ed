// Keys and the mouse, read from the terminal.
#pragma once

#include "base/buffer.h"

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
} Input;

// Once the terminal is open.
void input_start(void);

// False when nothing is waiting.
bool input_read(Input *input);

static inline bool input_is_mouse(Input input) {
    return input.key >= INPUT_CLICK && input.key <= INPUT_WHEEL_DOWN;
}

// As help shows it: "j", "enter", "pgdn".
void input_write_name(Buffer *out, Key key);
