// How a run goes, and what a front end can ask of one that stays open.
#pragma once

#include "plan/plan.h"
#include "plan/step_kind.h"
#include "record/event.h"

typedef enum {
    // Each of these comes with a new load of the plans.
    COMMAND_RERUN_TASK,
    COMMAND_RERUN_UPSTREAM,
    COMMAND_RERUN_FAILED,
    COMMAND_RERUN_ALL,
    COMMAND_RERUN_CHANGED,
    COMMAND_RELOAD, // starts again only a changed task that stops before its steps
    COMMAND_FORGET, // cleans up, and then no task has run

    COMMAND_TOGGLE_PAUSE,
    // Goes on from a pause and from every breakpoint; with neither, lets held-back tasks go.
    COMMAND_CONTINUE,
    COMMAND_TOGGLE_BREAKPOINT,
    COMMAND_STEP,
    COMMAND_CANCEL,
} CommandKind;

static inline bool command_reruns(CommandKind kind) {
    return kind <= COMMAND_FORGET;
}

static inline bool command_starts_afresh(CommandKind kind) {
    return kind == COMMAND_RERUN_ALL || kind == COMMAND_FORGET;
}

// It owns what it points to.
typedef struct {
    CommandKind kind;
    // The graph_identity of the task that it is about. A rerun may have several, with a NUL after
    // each.
    Buffer task;
    Plan *plan;
} RunCommand;

static inline void command_free(RunCommand *command) {
    buffer_free(&command->task);
    plan_free(command->plan);
}

typedef struct {
    CallOptions calls; // its `jobs` is also how many tasks may run; 0 `workers` is as needed
    Keep keep;
    bool fail_fast;
    bool stays_open;                // for commands, until it is interrupted
    bool watches;                   // so transcripts are recorded, for changed assertions
    bool browses;                   // no task runs until a command asks for it
    bool holds_back;                // clean-up tasks, after a failure
    const char *const *breakpoints; // globs of task names
    size_t breakpoint_count;
} EngineOptions;
