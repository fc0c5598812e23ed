// Which tasks a rerun takes. It does no I/O, and takes time in proportion to the edges.
#pragma once

#include "run/engine_options.h"
#include "run/schedule/task_table.h"

typedef enum {
    RERUN_KEEP, // as it stands: ended, running or waiting; one that is new is not run
    RERUN_RECHECK,
    RERUN_SEND,
} RerunDecision;

typedef struct {
    const TaskTable *old, *new;
    const uint32_t *successors, *predecessors; // task_table_match, either way
    CommandKind kind;
    uint32_t task; // in `new`, where the command names one; else GRAPH_NO_TASK
} RerunQuestion;

// One for each task of `new`. Released with free().
RerunDecision *rerun_decide(const RerunQuestion *question);
