// What the explorer's loop, its commands and its bottom line share.
#pragma once

#include "tui/env_picker.h"
#include "tui/explorer.h"
#include "tui/footer.h"
#include "tui/prompt/prompt.h"
#include "tui/view.h"

// Those before the comparison have a tab, in the order of their actions.
typedef enum {
    SCREEN_GRAPH,
    SCREEN_EXCHANGE,
    SCREEN_TIMELINE,
    SCREEN_REQUESTS,
    SCREEN_COMPARE,
    SCREEN_COUNT
} ScreenName;
enum { TAB_COUNT = SCREEN_COMPARE };

// What the next key is for.
typedef enum {
    MODE_BROWSE,
    MODE_SEARCH,
    MODE_FILTER,
    MODE_PROMPT,
    MODE_ADD,
    MODE_ENV,
    MODE_HELP,
    MODE_CONFIRM_QUIT
} Mode;

// Work that can block on the terminal, and so waits until the record is unlocked.
typedef enum { EXPORT_NONE, EXPORT_COPY, EXPORT_EDIT, EXPORT_PAGE } ExportKind;

typedef struct {
    ExportKind kind;
    Buffer text; // to copy or page, or the path to edit
    uint32_t line;
} Export;

// A command for the run, which waits likewise.
typedef struct {
    bool is_pending;
    CommandKind command;
    Slice task;
    Slice snapshot_location, snapshot; // a file to write first, if any
    Arena arena;
} PendingCommand;

typedef struct Explorer {
    const ExplorerOptions *options;
    Scene scene;
    View *views[SCREEN_COUNT];
    ScreenName screen, screen_behind; // Esc goes back from an exchange to where it was opened
    Mode mode;
    Key prefix; // pressed, and waiting for its second key
    LineEditor search;
    Prompt prompt;
    struct Scratch *scratch; // made at its first use
    int help_top;
    Export pending_export;
    PendingCommand pending_command;
    LoadPanel load_panel;
    EnvPicker env_picker;
    uint32_t graphs_shown, stops_shown; // of the record's counts
    Arena theme_arena;
    Slice theme_name;
    bool has_stops; // when the record was last locked
    bool is_quitting;
    int tab_ends[TAB_COUNT], bottom_row; // where the bottom line names each screen
} Explorer;

static inline View *explorer_view(const Explorer *explorer) {
    return explorer->views[explorer->screen];
}

// On these / filters. On the others it searches.
static inline bool explorer_shows_list(const Explorer *explorer) {
    return !explorer_view(explorer)->type->search;
}

static inline void explorer_show(Explorer *explorer, ScreenName screen) {
    if (explorer->screen != SCREEN_EXCHANGE && explorer->screen != SCREEN_COMPARE)
        explorer->screen_behind = explorer->screen;
    explorer->screen = screen;
}

// From a key or a click to what it does. The record is locked.
void dispatch_input(Explorer *explorer, Input input);
