// A task while it runs: its steps in order, until one does not pass.
#pragma once

#include "run/active_step.h"

typedef struct ActiveTask ActiveTask;

// The first member of whatever runs the task.
typedef struct TaskOwner {
    void (*task_ended)(struct TaskOwner *owner, uint32_t task, State state, uint32_t requests);
} TaskOwner;

// The task frees itself as it ends, which is never within these two functions.
ActiveTask *active_task_start(TaskOwner *owner, RunContext *context, uint32_t index);
void active_task_cancel(ActiveTask *task);

// Publishes what it is doing, if that has changed.
void active_task_report_progress(ActiveTask *task);
