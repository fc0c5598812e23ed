#include "run/step/active_task.h"

#include "run/schedule/clean_up.h"

#include <utlist.h>

struct ActiveTask {
    StepOwner base;
    TaskOwner *owner;
    ActiveStep *step;
    uint32_t next_step, requests;
    Cause cancel_cause; // once set, no other step starts
    bool is_cancelled;
    Progress reported;
    ActiveTask *prev, *next; // among those that are running
};

static const Task *planned(const ActiveTask *task) {
    return task_context_task(&task->base.task);
}

// Passes over each step of a clean-up that has nothing to remove. Returns whether a step is left.
static bool find_next_step(ActiveTask *task) {
    const TaskContext *context = &task->base.task;
    for (; planned(task)->always && task->next_step < planned(task)->step_count;
         task->next_step++) {
        const Reference *missing =
            clean_up_find_missing(context->generation, context->index, task->next_step);
        if (!missing)
            break;
        StepResult *result = step_result_new(task->next_step);
        result->state = STATE_SKIPPED;
        Slice owner = missing->name == NAME_TASKS ? missing->keys[0] : planned(task)->name;
        result->error = arena_format(&result->arena, "%.*s was never captured by %.*s",
                                     SLICE_ARG(missing->keys[missing->name == NAME_TASKS ? 2 : 0]),
                                     SLICE_ARG(owner));
        saved_calls_discard(context->saved);
        publisher_step(&context->run->publisher, context->latest_index, result);
    }
    return task->next_step < planned(task)->step_count;
}

static void start_next_step(ActiveTask *task) {
    static const StepModeOps *const modes[] = {
        [STEP_SINGLE] = &single_step_ops,
        [STEP_SERIAL] = &repeat_step_ops,
        [STEP_PARALLEL] = &repeat_step_ops,
        [STEP_POLL] = &poll_step_ops,
    };
    uint32_t index = task->next_step++;
    task->step = active_step_start(modes[planned(task)->steps[index].mode], &task->base, index);
}

static void end_step(StepOwner *base, State state, uint32_t requests) {
    ActiveTask *task = (ActiveTask *)base;
    task->requests += requests;
    if (state == STATE_PASSED && find_next_step(task)) {
        if (task->cancel_cause == CAUSE_NONE) {
            start_next_step(task);
            return;
        }
        state = STATE_CANCELLED;
    }
    Cause cause = state == STATE_CANCELLED ? task->cancel_cause : CAUSE_NONE;
    base->task.run->cancelling -= task->is_cancelled;
    DL_DELETE(base->task.run->running, task);
    task->owner->task_ended(
        task->owner, &base->task,
        (TaskChange){.state = state, .cause = cause, .requests = task->requests});
    generation_release(base->task.generation);
    free(task);
}

ActiveTask *active_task_start(TaskOwner *owner, TaskContext context) {
    ActiveTask *task = MEMORY_NEW(ActiveTask);
    task->base = (StepOwner){end_step, context};
    task->owner = owner;
    generation_retain(context.generation);
    DL_APPEND(context.run->running, task);
    find_next_step(task);
    start_next_step(task);
    return task;
}

void active_task_cancel(ActiveTask *task, Cause cause) {
    if (!task->is_cancelled) {
        task->base.task.run->cancelling++;
        active_step_cancel(task->step);
    }
    task->is_cancelled = true;
    task->cancel_cause = cause;
}

void active_task_wind_down(ActiveTask *task, Cause cause) {
    if (task->is_cancelled || !active_step_wind_down(task->step))
        active_task_cancel(task, cause);
    task->cancel_cause = cause;
}

const Step *active_task_planned_step(const ActiveTask *task) {
    return task->step->planned;
}

TaskContext *active_task_context(ActiveTask *task) {
    return &task->base.task;
}

bool active_task_is_stopped(const ActiveTask *task) {
    return task->step->is_stopped;
}

void active_task_step(ActiveTask *task) {
    task->step->waiter.passes_closed = task->step->passes_pause = true;
    active_step_resume(task->step);
}

void active_task_continue(ActiveTask *task) {
    task->base.task.stops = false;
    active_step_resume(task->step);
}

void active_task_report_progress(RunContext *run) {
    for (ActiveTask *task = run->running; task; task = task->next) {
        Progress progress;
        if (!active_step_progress(task->step, &progress) ||
            memcmp(&progress, &task->reported, sizeof progress) == 0)
            continue;
        task->reported = progress;
        task->reported.snapshot = NULL;
        publisher_progress(&run->publisher, task->base.task.latest_index, progress);
    }
}
