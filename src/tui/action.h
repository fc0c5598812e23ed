// What keys do. One table names every action, its keys and its help, and the help screen is made
// from it.
#pragma once

#include "tui/term/terminal.h"

typedef enum {
    ACTION_UP,
    ACTION_DOWN,
    ACTION_LEFT,
    ACTION_RIGHT,
    ACTION_FOLD_ALL,
    ACTION_UNFOLD_ALL,
    ACTION_HALF_PAGE_UP,
    ACTION_HALF_PAGE_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_FIRST,
    ACTION_LAST,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_NEXT_PANE,
    ACTION_ZOOM_PANE,
    ACTION_RELATIVES,
    ACTION_GRAPH,
    ACTION_EXCHANGE,
    ACTION_TIMELINE,
    ACTION_REQUESTS,
    ACTION_NEXT_EXCHANGE,
    ACTION_PREVIOUS_EXCHANGE,
    ACTION_ZOOM_IN,
    ACTION_ZOOM_OUT,
    ACTION_NEXT_FAILURE,
    ACTION_PREVIOUS_FAILURE,
    ACTION_SEARCH,
    ACTION_NEXT_MATCH,
    ACTION_PREVIOUS_MATCH,
    ACTION_FILTER,
    ACTION_SORT,
    ACTION_CRITICAL_PATH,
    ACTION_NEXT_CRITICAL,
    ACTION_PREVIOUS_CRITICAL,
    ACTION_COPY_VALUE,
    ACTION_COPY_PATH,
    ACTION_COPY_BODY,
    ACTION_COPY_CURL,
    ACTION_EDIT,
    ACTION_PAGER,
    ACTION_EVALUATE,
    ACTION_ASSERT,
    ACTION_CAPTURE,
    ACTION_COMPARE,
    ACTION_UPDATE_SNAPSHOT,
    ACTION_RERUN_TASK,
    ACTION_RERUN_UPSTREAM,
    ACTION_RERUN_FAILED,
    ACTION_RERUN_ALL,
    ACTION_RUN_FOLDER,
    ACTION_MARK,
    ACTION_SWITCH_ENV,
    ACTION_BREAKPOINT,
    ACTION_STEP,
    ACTION_CONTINUE,
    ACTION_PAUSE,
    ACTION_CANCEL,
    ACTION_SCRATCH,
    ACTION_BLANK_SCRATCH,
    ACTION_WRITE,
    ACTION_REVEAL,
    ACTION_THEME,
    ACTION_HELP,
    ACTION_QUIT,
    ACTION_NONE,
} Action;

enum { ACTION_MAX_KEYS = 3 };

typedef struct {
    const char *group; // a heading of the help, where one starts here
    const char *hint;  // a word or two, for the bottom line
    const char *help;
    Key prefix; // pressed first, or 0
    Key keys[ACTION_MAX_KEYS];
} ActionEntry;

const ActionEntry *action_entry(Action action);
// `prefix` is 0 where none is pending.
Action action_for(Key prefix, Key key);
bool action_is_prefix(Key key);

// An action's first key, or all of them: "y c", "j ↓".
void action_write_keys(Buffer *out, Action action, bool all);
