// Moves a run to a new load of its plans, and starts afresh the tasks that a command asks for.
#pragma once

#include "run/engine_options.h"
#include "run/schedule/dispatcher.h"

// A zeroed one is not under way.
typedef struct {
    bool is_under_way;
    bool is_cleaning; // it waits for clean-up tasks to remove what it will make again
    CommandKind kind;
    bool *is_named; // for each task of `next`
    TaskTable next;
    uint32_t *successors, *predecessors;
} Rerun;

// Begins a run with its first load, which it takes over.
void rerun_begin_first(Dispatcher *dispatcher, Plan *plan);

// Takes over the command.
Rerun rerun_make(Dispatcher *dispatcher, RunCommand command);
// Makes the move, or else clears the way for it and stays under way.
// Returns whether it has left something to dispatch.
bool rerun_advance(Rerun *rerun, Dispatcher *dispatcher);
// Gives up one that is under way.
void rerun_abandon(Rerun *rerun);
