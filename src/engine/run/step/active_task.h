// A task while it runs: its steps in order, until one does not pass.
#pragma once

#include "run/step/active_step.h"

typedef struct ActiveTask ActiveTask;

// The first member of whatever runs the task.
typedef struct TaskOwner {
    // Takes over the task's jar.
    void (*task_ended)(struct TaskOwner *owner, const TaskContext *task, TaskChange end);
} TaskOwner;

// The task frees itself as it ends, which is never within any of these functions.
ActiveTask *active_task_start(TaskOwner *owner, TaskContext context);
void active_task_cancel(ActiveTask *task, Cause cause);
// Ends its step at once, errored with these words. It must have one.
void active_task_fail(ActiveTask *task, Slice words);
// Lets the requests that it has in flight finish, and is cancelled if it had more to send.
void active_task_wind_down(ActiveTask *task, Cause cause);
// NULL if it has none to start, and is about to end.
const Step *active_task_planned_step(const ActiveTask *task);
TaskContext *active_task_context(ActiveTask *task);

bool active_task_is_stopped(const ActiveTask *task);
// Lets its step go, also from a stop and through a pause.
void active_task_step(ActiveTask *task);
// It stops no more.
void active_task_continue(ActiveTask *task);

// Publishes what each running task is doing, if that has changed and this worker can tell.
void active_task_report_progress(RunContext *run);
