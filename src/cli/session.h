// A run from its first load to its last: it loads the plans, anew for each rerun, and hands them
// to the engine.
#pragma once

#include "cli/loading.h"
#include "cli/watch.h"
#include "run/engine.h"
#include "tui/run_control.h"

typedef struct {
    RunControl control;
    const Options *options;
    RunIdentity identity;
    Watch *watch;   // NULL without --watch
    Engine *engine; // set by its owner before any command
} Session;

// Returns the first load. NULL, with the cause on standard error, where there is none.
Plan *session_open(Session *session, const Options *options);
void session_close(Session *session);
