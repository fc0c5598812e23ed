// How a run goes.
#pragma once

#include "plan/step_kind.h"
#include "record/event.h"

typedef struct {
    CallOptions calls; // its `jobs` is also how many tasks may run; 0 `workers` is as needed
    Keep keep;
    bool fail_fast;
    bool stays_open;                // for commands, until it is interrupted
    bool watches;                   // so exchanges are recorded, for changed assertions
    bool holds_back;                // clean-up tasks, after a failure
    const char *const *breakpoints; // globs of task names
    size_t breakpoint_count;
} EngineOptions;
