#include "cli/console.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

static bool output_failed;

void console_print(Slice text) {
    if (output_failed || file_write_all(STDOUT_FILENO, text))
        return;
    output_failed = true;
    console_complain("cannot write to standard output: %s", strerror(errno));
}

int console_print_made(void (*make)(Buffer *out)) {
    Buffer text = {0};
    make(&text);
    console_print(buffer_slice(&text));
    buffer_free(&text);
    return EXIT_PASSED;
}

bool console_has_failed(void) {
    return output_failed;
}

void console_print_error(Slice text) {
    file_write_all(STDERR_FILENO, text);
}

void console_complain(const char *format, ...) {
    Arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    Slice message = arena_vformat(&arena, format, arguments);
    va_end(arguments);
    Buffer line = {0};
    buffer_append_text(&line, "vero: ");
    text_write_visible(&line, message);
    buffer_append_byte(&line, '\n');
    console_print_error(buffer_slice(&line));
    buffer_free(&line);
    arena_free(&arena);
}

void console_complain_of(const Error *error) {
    if (error->file.len == 0)
        console_complain("%.*s", SLICE_ARG(error->message));
    else if (error->line == 0)
        console_complain("%.*s: %.*s", SLICE_ARG(error->file), SLICE_ARG(error->message));
    else
        console_complain("%.*s:%u: %.*s", SLICE_ARG(error->file), error->line,
                         SLICE_ARG(error->message));
}

Slice installation_path(const char *relative, Arena *arena) {
    char program[PATH_MAX];
    ssize_t len = readlink("/proc/self/exe", program, sizeof program);
    Slice prefix = file_directory(file_directory((Slice){program, len > 0 ? (size_t)len : 0}));
    return file_join(arena, prefix, slice_of(relative));
}

// NULL where it is unset or empty.
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool writes_to_terminal(void) {
    return isatty(STDOUT_FILENO) && variable("TERM") &&
           !slice_is(slice_of(variable("TERM")), "dumb");
}

bool console_can_explore(const Options *options) {
    return !options->plain && writes_to_terminal() && isatty(STDIN_FILENO);
}

static bool wants_color(const Options *options) {
    if (options->color != COLOR_AUTO)
        return options->color == COLOR_ALWAYS;
    return writes_to_terminal() && !variable("NO_COLOR");
}

static Slice own_themes_folder(Arena *arena) {
    const char *config = variable("XDG_CONFIG_HOME"), *home = variable("HOME");
    if (config)
        return arena_format(arena, "%s/vero/themes", config);
    return home ? arena_format(arena, "%s/.config/vero/themes", home) : SLICE("");
}

bool console_choose_appearance(const Options *options, Arena *arena, Appearance *appearance) {
    *appearance = (Appearance){
        .text = {.verbosity = options->verbose ? VERBOSITY_VERBOSE
                              : options->quiet ? VERBOSITY_QUIET
                                               : VERBOSITY_NORMAL,
                 .color = wants_color(options),
                 .show_secrets = options->show_secrets,
                 .counts_not_run = options->browses},
        .explores = console_can_explore(options),
    };
    bool has_color = appearance->explores && appearance->text.color;
    if (!has_color && !options->theme)
        return true;
    appearance->theme_folders =
        (ThemeFolders){{own_themes_folder(arena), installation_path("share/vero/themes", arena)}};
    Theme *theme = ARENA_NEW(arena, Theme);
    Error error;
    Slice name = slice_of(options->theme ? options->theme : "default");
    if (!options->theme && !theme_exists(&appearance->theme_folders, name, arena))
        return true;
    if (!theme_load(&appearance->theme_folders, name, arena, theme, &error)) {
        console_complain_of(&error);
        return false;
    }
    appearance->theme = has_color ? theme : NULL;
    return true;
}
