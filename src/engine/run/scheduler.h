// Decides which task starts when. Events in, decisions out: it does no I/O, does not recurse over
// the graph, and takes time in proportion to the edges.
#pragma once

#include "plan/plan.h"
#include "record/event.h"

typedef struct Scheduler Scheduler;

// A task must wait, may start (STATE_RUNNING), is skipped, or needs a ruling.
typedef struct {
    uint32_t task;
    TaskChange change;
    // What it waited for has come, but whether it runs depends on more than the graph. It waits
    // until scheduler_admit or scheduler_finish.
    bool needs_ruling;
} Decision;

// `states` has one for each task, or is NULL where all are waiting. No two that are running may
// share a hold.
Scheduler *scheduler_new(const Plan *plan, size_t jobs, const TaskChange *states);
void scheduler_free(Scheduler *scheduler);

// False when nothing more can be decided before the next event.
bool scheduler_next(Scheduler *scheduler, Decision *decision);

void scheduler_admit(Scheduler *scheduler, uint32_t task);
// A task that was running or waiting has ended.
void scheduler_finish(Scheduler *scheduler, uint32_t task, TaskChange change);
// Every waiting task is skipped for this cause, but for `always` tasks and joins.
void scheduler_stop(Scheduler *scheduler, Cause cause, uint32_t subject);

bool scheduler_is_waiting(const Scheduler *scheduler, uint32_t task);
// For an `always` task that needs a ruling.
Effect scheduler_upstream_effect(const Scheduler *scheduler, uint32_t task);
// Whether nothing runs. Once no decision is left, each task has then ended or waits on a ruling.
bool scheduler_is_idle(const Scheduler *scheduler);
