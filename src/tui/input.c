#include "tui/input.h"

#include "tui/cell.h"

#include <curses.h>

static const struct {
    Key key;
    wint_t code;
    const char *name, *symbol;
} named_keys[] = {
    {INPUT_UP, KEY_UP, "up", "↑"},
    {INPUT_DOWN, KEY_DOWN, "down", "↓"},
    {INPUT_LEFT, KEY_LEFT, "left", "←"},
    {INPUT_RIGHT, KEY_RIGHT, "right", "→"},
    {INPUT_PAGE_UP, KEY_PPAGE, "pgup", NULL},
    {INPUT_PAGE_DOWN, KEY_NPAGE, "pgdn", NULL},
    {INPUT_HOME, KEY_HOME, "home", NULL},
    {INPUT_END, KEY_END, "end", NULL},
    {INPUT_DELETE, KEY_DC, "delete", NULL},
    {INPUT_BACKSPACE, KEY_BACKSPACE, "backspace", NULL},
    {INPUT_ENTER, KEY_ENTER, "enter", NULL},
    {INPUT_ESCAPE, 0, "esc", NULL},
    {INPUT_TAB, 0, "tab", NULL},
    {' ', 0, "space", NULL},
};

static Input read_mouse(void) {
    MEVENT event;
    if (getmouse(&event) != OK)
        return (Input){.key = INPUT_OTHER};
    Key key = event.bstate & BUTTON1_PRESSED   ? INPUT_CLICK
              : event.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP
              : event.bstate & BUTTON5_PRESSED ? INPUT_WHEEL_DOWN
                                               : INPUT_OTHER;
    return (Input){key, event.x, event.y};
}

static Key key_of_code(wint_t code) {
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (named_keys[i].code == code)
            return named_keys[i].key;
    return INPUT_OTHER;
}

bool input_read(Input *input) {
    wint_t code = 0;
    int kind = get_wch(&code);
    if (kind == KEY_CODE_YES)
        *input = code == KEY_MOUSE ? read_mouse() : (Input){.key = key_of_code(code)};
    else
        *input = (Input){.key = code == '\n' ? INPUT_ENTER : code == '\b' ? INPUT_BACKSPACE : code};
    return kind != ERR;
}

void input_write_name(Buffer *out, Key key) {
    for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
        if (named_keys[i].key == key) {
            const char *symbol = named_keys[i].symbol, *name = named_keys[i].name;
            buffer_append_text(out, symbol ? cell_symbol(symbol, name) : name);
            return;
        }
    }
    buffer_append_byte(out, (char)key);
}
