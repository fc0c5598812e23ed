// What a running task does between its requests: it decides each step's `when`, enters and leaves
// flows, and keeps what an undo will read.
#pragma once

#include "run/run_context.h"

typedef struct {
    uint32_t next_step;
    bool has_run; // a step was not skipped
    Cause skipped_for;
} FlowRun;

void flow_run_begin(TaskContext *task);
// Moves to the next step that makes a call, and returns STATE_RUNNING. Or else the task is over,
// and this is its state.
State flow_run_advance(FlowRun *run, TaskContext *task);
// Before a step's result is published. The task's last step errors if a resource of the task, such
// as a channel, went wrong and no step saw that.
void flow_run_check_resources(const TaskContext *task, StepResult *result);
// A step has ended, whose frame had `results_before` at its start.
void flow_run_end_step(TaskContext *task, const Step *step, size_t results_before);
// Leaves the flows that the task is in. Their calls still capture what they can, for a clean-up.
void flow_run_end(TaskContext *task);
