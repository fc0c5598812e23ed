// A run from its first load to its last. It loads the plans that the command line names, anew for
// each rerun, hands them to the engine, and writes the explorer's edits into them.
#pragma once

#include "cli/options.h"
#include "cli/watch.h"
#include "plan/load/loader.h"
#include "run/engine.h"
#include "tui/run_control.h"

// Sets options->failed, in the arena, from the logs. They are read once, before the run may write
// over them. False after saying on standard error what went wrong.
bool session_read_failed(Options *options, Arena *arena);

// What all the loads of one run have in common.
typedef struct {
    const char *given_id; // or NULL
    char drawn_id[12];
    RunOrigin origin;
} RunIdentity;

// To standard error.
void session_print_problems(const Problems *problems);
// Prints its errors and warnings. NULL after an error.
Plan *session_load_to_check(const Options *options);

typedef struct {
    RunControl control;
    const Options *options;
    RunIdentity identity;
    bool stays_open; // for reruns
    bool has_sent;   // any task under this identity
    Watch *watch;    // NULL unless it stays open
    Words env_files; // in force
    Arena env_arena;
    // What the explorer has written tasks into, and the secrets that it kept out of them.
    VECTOR(const char *) added_plans;
    VECTOR(Field) variables;
    Arena arena;
    Problems problems; // of the first load, for the explorer to show
    Engine *engine;    // set by its owner before any command
} Session;

// Returns the first load. NULL, with the cause on standard error, where there is none. To
// browse, an empty plan stands in for one whose files have errors.
Plan *session_open(Session *session, const Options *options, bool explores);
void session_close(Session *session);
