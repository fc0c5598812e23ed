#include "cli/appearance.h"

#include "cli/console.h"
#include "cli/installation.h"

#include <unistd.h>

// NULL where it is unset or empty.
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool writes_to_terminal(void) {
    return isatty(STDOUT_FILENO) && variable("TERM") &&
           !slice_is(slice_of(variable("TERM")), "dumb");
}

bool appearance_explores(const Options *options) {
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

bool appearance_choose(const Options *options, Arena *arena, Appearance *appearance) {
    *appearance = (Appearance){
        .text = {.verbosity = options->verbose ? VERBOSITY_VERBOSE
                              : options->quiet ? VERBOSITY_QUIET
                                               : VERBOSITY_NORMAL,
                 .color = wants_color(options),
                 .show_secrets = options->show_secrets},
        .explores = appearance_explores(options),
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
