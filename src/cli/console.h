// The process's surroundings: its streams and exit statuses, how a run is shown on them, and where
// vero is installed.
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "cli/options.h"
#include "report/text_report.h"
#include "tui/term/theme.h"

typedef enum {
    EXIT_PASSED = 0,
    EXIT_NOT_PASSED = 1,
    EXIT_USAGE = 2,     // nothing was sent
    EXIT_OWN_FAULT = 3, // vero could not do its own part
    EXIT_SIGNAL_BASE = 128,
} ExitStatus;

// Writes to standard output. After a failure it says so once, and drops the rest.
void console_print(Slice text);
// Prints what `make` writes, and returns EXIT_PASSED.
int console_print_made(void (*make)(Buffer *out));
bool console_has_failed(void);

// Writes text that is already safe for a terminal to standard error.
void console_print_error(Slice text);
// One line on standard error, after "vero: ", made safe for a terminal.
__attribute__((format(printf, 1, 2))) void console_complain(const char *format, ...);
// The same for an error, after its place if it has one.
void console_complain_of(const Error *error);

// `relative` is seen from the prefix that holds bin/vero: "share/vero/examples".
Slice installation_path(const char *relative, Arena *arena);

// How a run is shown, as the flags, the environment and the terminal say.
typedef struct {
    TextOptions text;
    bool explores;
    ThemeFolders theme_folders;
    const Theme *theme; // NULL for no colour
} Appearance;

// Whether the flags and the terminal call for the explorer.
bool console_can_explore(const Options *options);

// False, with the cause on standard error, where the theme cannot be read.
bool console_choose_appearance(const Options *options, Arena *arena, Appearance *appearance);
