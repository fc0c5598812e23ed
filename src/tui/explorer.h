// The explorer: a record on a terminal, while it grows and after.
#pragma once

#include "record/feed.h"
#include "tui/run_control.h"
#include "tui/term/theme.h"

enum { EXPLORER_BODY_BUDGET = 256 << 20 };

typedef struct {
    Feed *feed;
    RunControl *control;
    Wakeup quit; // once it has rung, the explorer closes as soon as the run has ended
    const Problems *first_problems; // of the first load, to be shown; may be NULL
    ThemeFolders theme_folders;
    const Theme *theme; // NULL for no colour
    bool reveals_secrets;
} ExplorerOptions;

// On a terminal that is open. Returns when the user has quit, or the terminal has gone.
void explorer_run(const ExplorerOptions *options);
