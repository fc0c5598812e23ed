// Moves a run to a new load of its plans, and starts afresh the tasks that a command asks for.
#pragma once

#include "run/command.h"
#include "run/conductor.h"

// A zeroed one is not under way.
typedef struct {
    bool is_under_way;
    CommandKind kind;
    uint32_t task;
    Roster next;
    uint32_t *successors, *predecessors;
} Rerun;

// Begins a run with its first load, which it takes over.
void rerun_begin_first(Conductor *conductor, Plan *plan);

// Takes over the command.
Rerun rerun_make(Conductor *conductor, RunCommand command);
// Makes the move, or else cancels the running tasks that are in its way and stays under way.
void rerun_advance(Rerun *rerun, Conductor *conductor);
// Gives up one that is under way.
void rerun_abandon(Rerun *rerun);
