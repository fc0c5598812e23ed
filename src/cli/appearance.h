// How a run is shown, as the flags, the environment and the terminal say.
#pragma once

#include "cli/options.h"
#include "report/text_report.h"
#include "tui/theme.h"

typedef struct {
    TextOptions text;
    bool explores;
    ThemeFolders theme_folders;
    const Theme *theme; // NULL for no colour
} Appearance;

// Whether the flags and the terminal call for the explorer.
bool appearance_explores(const Options *options);

// False, with the cause on standard error, where the theme cannot be read.
bool appearance_choose(const Options *options, Arena *arena, Appearance *appearance);
