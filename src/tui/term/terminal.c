#include "tui/term/terminal.h"

#include "base/encoding.h"
#include "base/file.h"
#include "tui/term/curses_library.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

// Past the codes that ncurses gives to keys.
enum { CODE_PASTE_START = 0x7000, CODE_PASTE_END };

// The mark at its end can be lost, as when Ctrl-Z flushes the input.
#define LONGEST_PAUSE_IN_PASTE SECOND

Curses curses;

#define CURSES_SYMBOL(name) LIBRARY_FUNCTION(Curses, name)

bool curses_open(Arena *arena, Error *error) {
    static const LibraryFunction symbols[] = {CURSES_SYMBOLS(CURSES_SYMBOL){0}};
    static Library library = {.file = "libncursesw.so.6",
                              .package = "libncursesw6",
                              .table = &curses,
                              .functions = symbols};
    return library_open(&library, arena, error);
}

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
    if (curses.getmouse(&event) != OK)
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

static void put_back(int byte) {
    if (byte != ERR)
        curses.ungetch(byte);
}

// After an escape. ncurses passes on a sequence that terminfo lacks byte by byte, and the last of
// Shift-F3's is R. Alt and a key is an escape and that key.
static bool skip_unknown_sequence(void) {
    int opening = curses.getch();
    int byte = opening == '[' || opening == 'O' ? curses.getch() : ERR;
    if (byte == ERR && opening > 0 && opening != INPUT_ESCAPE && opening <= INPUT_BACKSPACE)
        return true;
    if (byte == ERR || byte < '0' || byte > '~') {
        put_back(byte);
        put_back(opening);
        return false;
    }
    // The Linux console's function keys have a second bracket.
    while (byte == '[' || (byte >= ' ' && byte < '@'))
        byte = curses.getch();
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
    int kind = curses.get_wch(&code);
    follow_paste(kind, code);
    if (paste.is_open)
        *input = (Input){.key = kind == KEY_CODE_YES ? INPUT_OTHER
                                : code < ' '         ? ' '
                                                     : code,
                         .is_pasted = true,
                         .ends_line = kind == OK && (code == '\r' || code == '\n')};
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
    if (key < ' ')
        buffer_format(out, "ctrl-%c", (char)key + 'a' - 1);
    else
        buffer_append_byte(out, (char)key);
}

enum { ESCAPE_DELAY_MS = 25, COMMAND_NOT_RUN = 127 };

static const int fatal_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL};

// While it is on, the terminal marks the start and the end of pasted text.
#define PASTE_MARKS_ON "\033[?2004h"
#define PASTE_MARKS_OFF "\033[?2004l"

static SCREEN *screen;
static volatile sig_atomic_t has_modes;
static struct termios shell_modes;
static Buffer reset_sequence; // what terminal_abandon writes
static sigset_t waiting_mask;
static struct sigaction curses_stop; // its handler of Ctrl-Z

static void mark_pastes(bool is_on) {
    file_write_all(STDOUT_FILENO, is_on ? SLICE(PASTE_MARKS_ON) : SLICE(PASTE_MARKS_OFF));
}

static void suspend(int signal) {
    int cause = errno;
    mark_pastes(false);
    curses_stop.sa_handler(signal);
    mark_pastes(true);
    errno = cause;
}

static void prepare_for_pastes(void) {
    curses.define_key("\033[200~", CODE_PASTE_START);
    curses.define_key("\033[201~", CODE_PASTE_END);
    mark_pastes(true);
    sigaction(SIGTSTP, NULL, &curses_stop);
    struct sigaction own = curses_stop;
    own.sa_handler = suspend;
    if (curses_stop.sa_handler != SIG_DFL && curses_stop.sa_handler != SIG_IGN)
        sigaction(SIGTSTP, &own, NULL);
}

void terminal_abandon(void) {
    if (!has_modes)
        return;
    alarm(1); // in case the terminal is frozen
    tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
    file_write_all(STDOUT_FILENO, buffer_slice(&reset_sequence));
}

static void die(int signal) {
    terminal_abandon();
    raise(signal);
}

static void prepare_for_death(void) {
    static const char *const capabilities[] = {"sgr0", "op", "cnorm", "rmkx", "rmcup"};
    buffer_append_text(&reset_sequence, PASTE_MARKS_OFF);
    buffer_append_text(&reset_sequence, curses.has_mouse() ? "\033[?1006;1000l" : "");
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        const char *sequence = curses.tigetstr(capabilities[i]);
        buffer_append_text(&reset_sequence, sequence ? sequence : "");
    }
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action = (struct sigaction){.sa_handler = die, .sa_flags = (int)SA_RESETHAND};
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

static bool open_curses_or_complain(void) {
    Arena arena = {0};
    Error error;
    const bool is_open = curses_open(&arena, &error);
    if (!is_open)
        file_write_all(STDERR_FILENO,
                       arena_format(&arena, "vero: no explorer: %.*s\n", SLICE_ARG(error.message)));
    arena_free(&arena);
    return is_open;
}

bool terminal_open(void) {
    if (!open_curses_or_complain())
        return false;
    cell_use_locale();
    tcgetattr(STDIN_FILENO, &shell_modes);
    screen = curses.newterm(NULL, stdout, stdin);
    if (!screen)
        return false;
    if (!curses.tigetstr("cup")) {
        terminal_close();
        return false;
    }
    // A resize is taken only while waiting, so that none slips in just before the wait.
    sigset_t resize;
    sigemptyset(&resize);
    sigaddset(&resize, SIGWINCH);
    pthread_sigmask(SIG_BLOCK, &resize, &waiting_mask);
    curses.cbreak();
    curses.noecho();
    curses.nonl();
    curses.keypad(*curses.stdscr, true);
    curses.nodelay(*curses.stdscr, true);
    curses.typeahead(-1);
    curses.set_escdelay(ESCAPE_DELAY_MS);
    curses.mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    curses.mouseinterval(0);
    curses.start_color();
    curses.use_default_colors();
    prepare_for_pastes();
    prepare_for_death();
    has_modes = true;
    return true;
}

void terminal_close(void) {
    if (has_modes)
        mark_pastes(false);
    curses.endwin();
    has_modes = false;
    // ncurses' own handler of Ctrl-Z would bring the screen back.
    signal(SIGTSTP, SIG_DFL);
    curses.delscreen(screen);
    buffer_free(&reset_sequence);
}

Rect terminal_begin_frame(void) {
    curses.erase();
    return (Rect){0, 0, *curses.COLS, *curses.LINES};
}

void terminal_end_frame(int cursor_x, int cursor_y) {
    curses.curs_set(cursor_x >= 0);
    curses.move(cursor_x >= 0 ? cursor_y : 0, cursor_x >= 0 ? cursor_x : 0);
    curses.refresh();
}

TerminalEvent terminal_wait(const Wakeup *wakeups, size_t wakeup_count, Nanos timeout) {
    struct pollfd watched[1 + WAKEUP_MAX_AT_ONCE] = {{.fd = STDIN_FILENO, .events = POLLIN}};
    for (size_t i = 0; i < wakeup_count; i++)
        watched[1 + i] = (struct pollfd){.fd = wakeups[i].descriptor, .events = POLLIN};
    const struct timespec limit = {timeout / SECOND, timeout % SECOND};
    int ready =
        ppoll(watched, 1 + wakeup_count, timeout == NANOS_NEVER ? NULL : &limit, &waiting_mask);
    if (watched[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return TERMINAL_GONE;
    return ready < 0 || watched[0].revents ? TERMINAL_INPUT : TERMINAL_QUIET;
}

void terminal_copy(Slice text) {
    Buffer sequence = {0};
    buffer_append_text(&sequence, "\033]52;c;");
    encoding_write_base64(&sequence, text);
    buffer_append_byte(&sequence, '\a');
    file_write_all(STDOUT_FILENO, buffer_slice(&sequence));
    buffer_free(&sequence);
}

static int spawn_and_wait(const char *const *arguments, int input) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &waiting_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    int status = 0;
    bool started =
        posix_spawn(&child, "/bin/sh", &files, &attributes, (char *const *)arguments, environ) == 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return !started ? COMMAND_NOT_RUN : WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

int terminal_run(const char *command, const char *first, const char *second, Slice input) {
    // A file in memory, so that no body is left on a disk.
    int descriptor = input.data ? memfd_create("vero", MFD_CLOEXEC) : dup(STDIN_FILENO);
    if (input.data && file_write_all(descriptor, input))
        lseek(descriptor, 0, SEEK_SET);
    mark_pastes(false);
    curses.endwin();
    has_modes = false;
    // The keys that raise these are meant for the command.
    struct sigaction interrupt, quit, stop;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &interrupt);
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &quit);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &stop);
    // Nor may they end the shell, whose end gives the terminal back, before the command.
    Arena arena = {0};
    const char *script = arena_format(&arena, "trap : INT QUIT; %s", command).data;
    int status = spawn_and_wait(
        (const char *const[]){"sh", "-c", script, "sh", first, second, NULL}, descriptor);
    arena_free(&arena);
    sigaction(SIGINT, &interrupt, NULL);
    sigaction(SIGQUIT, &quit, NULL);
    sigaction(SIGTSTP, &stop, NULL);
    close(descriptor);
    mark_pastes(true);
    has_modes = true;
    return status;
}
