#include "tui/action.h"

static const ActionEntry table[ACTION_NONE] = {
    [ACTION_UP] = {"Move", "up", "Up", .keys = {'k', INPUT_UP}},
    [ACTION_DOWN] = {NULL, "down", "Down", .keys = {'j', INPUT_DOWN}},
    [ACTION_LEFT] = {NULL, "fold", "Fold, or scroll left", .keys = {'h', INPUT_LEFT}},
    [ACTION_RIGHT] = {NULL, "unfold", "Unfold, or scroll right", .keys = {'l', INPUT_RIGHT}},
    [ACTION_FOLD_ALL] = {NULL, "fold all", "Fold the whole body", .keys = {'H'}},
    [ACTION_UNFOLD_ALL] = {NULL, "unfold all", "Unfold the whole body", .keys = {'L'}},
    [ACTION_HALF_PAGE_UP] = {NULL, "half up", "Half a page up", .keys = {INPUT_CONTROL('u')}},
    [ACTION_HALF_PAGE_DOWN] = {NULL, "half down", "Half a page down", .keys = {INPUT_CONTROL('d')}},
    [ACTION_PAGE_UP] = {NULL, "page up", "A page up", .keys = {INPUT_PAGE_UP}},
    [ACTION_PAGE_DOWN] = {NULL, "page down", "A page down", .keys = {INPUT_PAGE_DOWN}},
    [ACTION_FIRST] = {NULL, "first", "To the first row", .keys = {'g', INPUT_HOME}},
    [ACTION_LAST] = {NULL, "last", "To the last row", .keys = {'G', INPUT_END}},

    [ACTION_OPEN] = {"Screens", "open", "Open", .keys = {INPUT_ENTER}},
    [ACTION_BACK] = {NULL, "back", "Back", .keys = {INPUT_ESCAPE}},
    [ACTION_NEXT_PANE] = {NULL, "pane", "Next pane", .keys = {INPUT_TAB}},
    [ACTION_ZOOM_PANE] = {NULL, "zoom", "Zoom the pane, or go back", .keys = {'Z'}},
    [ACTION_RELATIVES] = {NULL, "boxes", "Upstream and downstream", .keys = {'z'}},
    [ACTION_GRAPH] = {NULL, "graph", "The graph", .keys = {'1'}},
    [ACTION_EXCHANGE] = {NULL, "exchange", "The exchange", .keys = {'2'}},
    [ACTION_TIMELINE] = {NULL, "timeline", "The timeline", .keys = {'3'}},
    [ACTION_REQUESTS] = {NULL, "requests", "Every request", .keys = {'4'}},
    [ACTION_NEXT_EXCHANGE] = {NULL, "next exchange", "The task's next exchange", .keys = {'}'}},
    [ACTION_PREVIOUS_EXCHANGE] = {NULL, "previous", "Its previous exchange", .keys = {'{'}},
    [ACTION_ZOOM_IN] = {NULL, "zoom in", "Zoom the timeline in", .keys = {'+', '='}},
    [ACTION_ZOOM_OUT] = {NULL, "zoom out", "Zoom it out", .keys = {'-'}},

    [ACTION_NEXT_FAILURE] = {"Find", "next failure", "Next failure", .keys = {']'}},
    [ACTION_PREVIOUS_FAILURE] = {NULL, "previous failure", "Previous failure", .keys = {'['}},
    [ACTION_SEARCH] = {NULL, "find", "Filter a list, or search", .keys = {'/'}},
    [ACTION_NEXT_MATCH] = {NULL, "next match", "Next match", .keys = {'n'}},
    [ACTION_PREVIOUS_MATCH] = {NULL, "previous match", "Previous match", .keys = {'N'}},
    [ACTION_FILTER] = {NULL, "state", "Filter tasks by state", .keys = {'f'}},
    [ACTION_SORT] = {NULL, "sort", "Sort the requests", .keys = {'O'}},
    [ACTION_CRITICAL_PATH] = {NULL, "critical path", "Only the critical path", .keys = {'C'}},
    [ACTION_NEXT_CRITICAL] = {NULL, "along it", "Next task on that path", .keys = {'>'}},
    [ACTION_PREVIOUS_CRITICAL] = {NULL, "back along it", "Previous task on it", .keys = {'<'}},

    [ACTION_COPY_VALUE] = {"Take away", "value", "Copy the value", 'y', {'v'}},
    [ACTION_COPY_PATH] = {NULL, "path", "Copy its path", 'y', {'p'}},
    [ACTION_COPY_BODY] = {NULL, "body", "Copy the body", 'y', {'b'}},
    [ACTION_COPY_CURL] = {NULL, "curl", "Copy the request as curl", 'y', {'c'}},
    [ACTION_EDIT] = {NULL, "edit", "The plan's line in $EDITOR", .keys = {'e'}},
    [ACTION_PAGER] = {NULL, "pager", "The body in $PAGER", .keys = {'v'}},

    [ACTION_EVALUATE] = {"Debug", "evaluate", "Evaluate an expression", .keys = {':'}},
    [ACTION_ASSERT] = {NULL, "assert", "Add an assertion to the plan", .keys = {'a'}},
    [ACTION_CAPTURE] = {NULL, "capture", "Capture it as a result", .keys = {'A'}},
    [ACTION_COMPARE] = {NULL, "compare", "Compare with the last run", .keys = {'d'}},
    [ACTION_UPDATE_SNAPSHOT] = {NULL, "update", "Update the failed snapshot", .keys = {'U'}},
    [ACTION_RERUN_TASK] = {NULL, "rerun", "Run the task, plan or marks", .keys = {'r'}},
    [ACTION_RERUN_UPSTREAM] = {NULL, "with upstream", "The same, with its upstream", .keys = {'u'}},
    [ACTION_RERUN_FAILED] = {NULL, "rerun failed", "Rerun what failed", .keys = {'F'}},
    [ACTION_RERUN_ALL] = {NULL, "rerun all", "Run all that is shown", .keys = {'R'}},
    [ACTION_RUN_FOLDER] = {NULL, "folder", "Run the plan's folder", .keys = {'D'}},
    [ACTION_MARK] = {NULL, "mark", "Mark for the next r", .keys = {'m'}},
    [ACTION_SWITCH_ENV] = {NULL, "env", "Switch the env file", .keys = {'E'}},
    [ACTION_BREAKPOINT] = {NULL, "breakpoint", "Breakpoint on or off", .keys = {'b'}},
    [ACTION_STEP] = {NULL, "send", "Send one step", .keys = {'s'}},
    [ACTION_CONTINUE] = {NULL, "continue", "Continue", .keys = {'c'}},
    [ACTION_PAUSE] = {NULL, "resume", "Pause or resume the run", .keys = {' '}},
    [ACTION_CANCEL] = {NULL, "cancel", "Cancel the task", .keys = {'x'}},

    [ACTION_SCRATCH] = {"Scratch", "change", "Change and send a copy", .keys = {'o'}},
    [ACTION_BLANK_SCRATCH] = {NULL, "blank", "A blank request", .keys = {INPUT_CONTROL('n')}},
    [ACTION_WRITE] = {NULL, "write", "Write it into a plan", .keys = {'w'}},

    [ACTION_REVEAL] = {"Other", "secrets", "Reveal or hide secrets", .keys = {'S'}},
    [ACTION_THEME] = {NULL, "theme", "Next theme", .keys = {'t'}},
    [ACTION_HELP] = {NULL, "help", "This help", .keys = {'?'}},
    [ACTION_QUIT] = {NULL, "quit", "Quit", .keys = {'q'}},
};

const ActionEntry *action_entry(Action action) {
    return &table[action];
}

Action action_for(Key prefix, Key key) {
    for (Action action = 0; action < ACTION_NONE; action++)
        for (int i = 0; i < ACTION_MAX_KEYS; i++)
            if (key && table[action].prefix == prefix && table[action].keys[i] == key)
                return action;
    return ACTION_NONE;
}

bool action_is_prefix(Key key) {
    for (Action action = 0; action < ACTION_NONE; action++)
        if (key && table[action].prefix == key)
            return true;
    return false;
}

void action_write_keys(Buffer *out, Action action, bool all) {
    const ActionEntry *entry = action_entry(action);
    if (entry->prefix)
        input_write_name(out, entry->prefix);
    for (int i = 0; i < (all ? ACTION_MAX_KEYS : 1) && entry->keys[i]; i++) {
        buffer_append_text(out, i || entry->prefix ? " " : "");
        input_write_name(out, entry->keys[i]);
    }
}
