// Decides which task starts when. Events in, decisions out: it does no I/O, does not recurse over
// the graph, and takes time in proportion to the edges.
#pragma once

#include "plan/plan.h"
#include "record/event.h"

// The graph read forwards, and the order in which ready tasks start: the longest remaining chain
// first, and then plan order.

typedef struct {
    const uint32_t *by_rank; // the tasks, first to last
    const uint32_t *rank;    // each task's place in that
    // Those of task t are dependants[first_dependant[t]] up to first_dependant[t + 1], by rank.
    const uint32_t *first_dependant, *dependants;
} TaskOrder;

TaskOrder task_order_make(const Plan *plan, Arena *arena);

typedef struct Scheduler Scheduler;

// A task must wait, may start (STATE_RUNNING), is skipped, or has a condition to be evaluated.
typedef struct {
    uint32_t task;
    TaskChange change;
    // What it waited for has come, but whether it runs depends on more than the graph. It waits
    // until scheduler_admit or scheduler_finish.
    bool needs_condition;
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
// For an `always` task whose condition is due.
Effect scheduler_upstream_effect(const Scheduler *scheduler, uint32_t task);
// Whether nothing runs. Once no decision is left, each task has then ended or is held back.
bool scheduler_is_idle(const Scheduler *scheduler);
