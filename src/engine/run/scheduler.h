// Decides which task starts when. Events in, decisions out: it does no I/O, does not recurse over
// the graph, and takes time in proportion to the edges.
#pragma once

#include "plan/plan.h"
#include "record/event.h"

typedef struct Scheduler Scheduler;

// A task must wait, may start (STATE_RUNNING), or is skipped.
typedef struct {
    uint32_t task;
    TaskChange change;
} Decision;

// It reads only each task's needs and holds.
Scheduler *scheduler_new(const Plan *plan, size_t jobs);
void scheduler_free(Scheduler *scheduler);

// False when nothing more can be decided before the next event.
bool scheduler_next(Scheduler *scheduler, Decision *decision);

// A running task has ended.
void scheduler_finish(Scheduler *scheduler, uint32_t task, State state);
// Every task that has not started is skipped for this cause.
void scheduler_stop(Scheduler *scheduler, Cause cause, uint32_t subject);

// Whether every task has ended.
bool scheduler_is_done(const Scheduler *scheduler);
