// Carries out the scheduler's decisions, round by round: it starts, ends and cancels tasks.
#pragma once

#include "run/engine_options.h"
#include "run/roster.h"
#include "run/scheduler.h"

typedef struct {
    TaskOwner owner;
    RunContext context;
    const EngineOptions *options;
    Roster roster;
    Scheduler *scheduler;
    bool is_in_round;
    bool has_stopped;     // only clean-up tasks may still start
    bool holds_back;      // a task has failed, so clean-up tasks wait
    bool is_winding_down; // so nothing is held back
    bool is_leaving;      // so nothing stops at a breakpoint either
} Conductor;

// Takes over the roster, whose entries the old one no longer owns, and publishes its graph.
void conductor_begin(Conductor *conductor, Roster roster);
// Starts tasks and requests until neither the scheduler nor the gate lets more go.
void conductor_dispatch(Conductor *conductor);
void conductor_end_round(Conductor *conductor, int signal);

// Does nothing to a task that has ended. One that runs ends soon after.
void conductor_cancel(Conductor *conductor, uint32_t task, Cause cause);
// Cancels and skips all but the clean-up tasks, and lets those go. A request whose result one of
// them reads may finish.
void conductor_wind_down(Conductor *conductor, Cause cause);
// Lets the clean-up tasks go that were held back.
void conductor_release(Conductor *conductor);
void conductor_pause(Conductor *conductor, bool is_paused);
void conductor_set_breakpoint(Conductor *conductor, uint32_t task, bool is_set);
