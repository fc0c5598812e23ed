// Which tasks a rerun takes. It does no I/O, and takes time in proportion to the edges.
#pragma once

#include "run/command.h"
#include "run/roster.h"

typedef enum {
    FATE_KEEP, // as it stands: ended, running or waiting; one that is new is not run
    FATE_RECHECK,
    FATE_RERUN,
} Fate;

typedef struct {
    const Roster *old, *new;
    const uint32_t *successors, *predecessors; // roster_match, either way
    CommandKind kind;
    uint32_t task; // in `new`, where the command names one; else GRAPH_NO_TASK
} FateQuestion;

// One for each task of `new`. Released with free().
Fate *fate_decide(const FateQuestion *question);
