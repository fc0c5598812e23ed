// Carries out the scheduler's decisions, round by round: it starts, ends and cancels tasks.
#pragma once

#include "run/engine_options.h"
#include "run/schedule/scheduler.h"
#include "run/schedule/task_table.h"

typedef struct Dispatcher {
    TaskOwner owner;
    RunContext context;
    const EngineOptions *options;
    TaskTable table;
    Scheduler *scheduler;
    bool is_in_round;
    bool has_stopped;     // only clean-up tasks may still start
    bool holds_back;      // a task has failed, so clean-up tasks wait
    bool is_winding_down; // so nothing is held back
    bool is_leaving;      // so nothing stops at a breakpoint either
} Dispatcher;

// Takes over the table, whose entries the old one no longer owns, and publishes its graph.
void dispatcher_begin(Dispatcher *dispatcher, TaskTable table);
// Starts tasks and requests until neither the scheduler nor the slots let more go.
void dispatcher_dispatch(Dispatcher *dispatcher);
void dispatcher_end_round(Dispatcher *dispatcher, int signal);

// A task that has ended turns out to have errored. Its steps are published anew between these two.
// Its results stand, and so do the decisions that the scheduler took from its first end.
void dispatcher_reopen_task(Dispatcher *dispatcher, uint32_t task);
void dispatcher_overturn_task(Dispatcher *dispatcher, uint32_t task);

// Does nothing to a task that has ended. One that runs ends soon after.
void dispatcher_cancel(Dispatcher *dispatcher, uint32_t task, Cause cause);
// Cancels and skips all but the clean-up tasks, and lets those go. A request whose result one of
// them reads may finish.
void dispatcher_wind_down(Dispatcher *dispatcher, Cause cause);
// Lets a clean-up task go as soon as its turn comes.
void dispatcher_let_go(Dispatcher *dispatcher, uint32_t task);
void dispatcher_set_breakpoint(Dispatcher *dispatcher, uint32_t task, bool is_set);

// Pauses, continues, steps or cancels. A command about a task that the plan no longer has does
// nothing.
void dispatcher_obey(Dispatcher *dispatcher, const RunCommand *command);
