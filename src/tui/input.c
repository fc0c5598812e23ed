#include "tui/input.h"

#include "base/clock.h"
#include "tui/cell.h"

#include <curses.h>

// Past the codes that ncurses gives to keys.
enum { CODE_PASTE_START = 0x7000, CODE_PASTE_END };

// The mark at its end can be lost, as when Ctrl-Z flushes the input.
#define LONGEST_PAUSE_IN_PASTE SECOND

static struct {
    bool is_open;
    Nanos dry_since; // or 0 while its text keeps coming
} paste;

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
    return (Input){.key = key, .x = event.x, .y = event.y};
}

static Key key_of_code(wint_t code) {
    for (size_t i = 0; i < COUNT_OF(named_keys); i++)
        if (named_keys[i].code == code)
            return named_keys[i].key;
    return INPUT_OTHER;
}

void input_start(void) {
    define_key("\033[200~", CODE_PASTE_START);
    define_key("\033[201~", CODE_PASTE_END);
}

static void put_back(int byte) {
    if (byte != ERR)
        ungetch(byte);
}

// After an escape. ncurses passes on a sequence that terminfo lacks byte by byte, and the last of
// Shift-F3's is R.
static bool skip_unknown_sequence(void) {
    int opening = getch();
    int byte = opening == '[' || opening == 'O' ? getch() : ERR;
    if (byte == ERR || byte < '0' || byte > '~') {
        put_back(byte);
        put_back(opening);
        return false;
    }
    // The Linux console's function keys have a second bracket.
    while (byte == '[' || (byte >= ' ' && byte < '@'))
        byte = getch();
    return true;
}

static void follow_paste(int kind, wint_t code) {
    if (kind == KEY_CODE_YES && (code == CODE_PASTE_START || code == CODE_PASTE_END))
        paste.is_open = code == CODE_PASTE_START;
    else if (paste.dry_since && clock_now() - paste.dry_since > LONGEST_PAUSE_IN_PASTE)
        paste.is_open = false;
    if (kind != ERR || !paste.is_open)
        paste.dry_since = 0;
    else if (!paste.dry_since)
        paste.dry_since = clock_now();
}

bool input_read(Input *input) {
    wint_t code = 0;
    int kind = get_wch(&code);
    follow_paste(kind, code);
    if (paste.is_open)
        *input = (Input){.key = kind == KEY_CODE_YES ? INPUT_OTHER
                                : code < ' '         ? ' '
                                                     : code,
                         .is_pasted = true};
    else if (kind == KEY_CODE_YES)
        *input = code == KEY_MOUSE ? read_mouse() : (Input){.key = key_of_code(code)};
    else if (code == INPUT_ESCAPE && skip_unknown_sequence())
        *input = (Input){.key = INPUT_OTHER};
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
