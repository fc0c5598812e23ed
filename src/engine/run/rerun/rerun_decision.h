// Which tasks a rerun takes. It does no I/O, and takes time in proportion to the edges.
#pragma once

#include "run/engine_options.h"
#include "run/schedule/task_table.h"

typedef enum {
    RERUN_KEEP,   // as it stands: ended, running or waiting
    RERUN_FORGET, // it counts as not run
    RERUN_RECHECK,
    RERUN_SEND,
} RerunDecision;

typedef struct {
    const TaskTable *old, *new;
    const uint32_t *successors, *predecessors; // task_table_match, either way
    CommandKind kind;
    const bool *is_named; // by the command, for each task of `new`
    bool browses;
} RerunQuestion;

// One for each task of `new`. Released with free(). Sets `is_wanted` for those that the command
// names, or without which it cannot run one that it names.
RerunDecision *rerun_decide(const RerunQuestion *question, bool *is_wanted);
