#include "run/step/active_task.h"

#include "run/step/flow_run.h"

#include <utlist.h>

struct ActiveTask {
    StepOwner base;
    TaskOwner *owner;
    ActiveStep *step; // NULL where the task is over before its first, or is closing its resources
    FlowRun flow;
    size_t results_before; // that step
    uint32_t requests;
    Timer end; // of a task that has no step to start
    Job closing;
    State state;        // in which it ends after either of those
    Cause cancel_cause; // once set, no other step starts
    bool is_cancelled;
    Progress reported;
    ActiveTask *prev, *next; // among those that are running
};

static const Task *planned(const ActiveTask *task) {
    return task_context_task(&task->base.task);
}

static void start_next_step(ActiveTask *task) {
    static const StepModeOps *const modes[] = {
        [STEP_SINGLE] = &single_step_ops,
        [STEP_SERIAL] = &repeat_step_ops,
        [STEP_PARALLEL] = &repeat_step_ops,
        [STEP_POLL] = &poll_step_ops,
    };
    uint32_t index = task->flow.next_step++;
    task->results_before = task_context_results(&task->base.task)->members.count;
    task->step = active_step_start(modes[planned(task)->steps[index].mode], &task->base, index);
}

static void end_task(ActiveTask *task, State state) {
    StepOwner *base = &task->base;
    flow_run_end(&base->task);
    login_end_task(&base->task, state);
    TaskChange end = {.state = state, .requests = task->requests};
    if (state == STATE_CANCELLED)
        end.cause = task->cancel_cause;
    if (state == STATE_SKIPPED) {
        end.cause = task->flow.skipped_for;
        end.subject = base->task.latest_index;
    }
    base->task.run->cancelling -= task->is_cancelled;
    DL_DELETE(base->task.run->running, task);
    task->owner->task_ended(task->owner, &base->task, end);
    generation_release(base->task.generation);
    free(task);
}

static void close_resources(Job *job) {
    const Call call = {.resources = &CONTAINER_OF(job, ActiveTask, closing)->base.task.resources};
    while (*call.resources)
        call_drop(&call, *call.resources);
}

static void end_closed(Job *job) {
    ActiveTask *task = CONTAINER_OF(job, ActiveTask, closing);
    end_task(task, task->state);
}

static void close_and_end(ActiveTask *task, State state) {
    if (!task->base.task.stays) {
        end_task(task, state);
        return;
    }
    task->step = NULL;
    task->state = state;
    task->closing = (Job){.work = close_resources, .done = end_closed};
    worker_post(task->base.task.worker, &task->closing);
}

static void end_step(StepOwner *base, State state, uint32_t requests) {
    ActiveTask *task = (ActiveTask *)base;
    task->requests += requests;
    flow_run_end_step(&base->task, active_task_planned_step(task), task->results_before);
    if (state == STATE_PASSED)
        state = flow_run_advance(&task->flow, &base->task);
    if (state == STATE_RUNNING && task->cancel_cause == CAUSE_NONE)
        start_next_step(task);
    else
        close_and_end(task, state == STATE_RUNNING ? STATE_CANCELLED : state);
}

static void end_unstarted(Timer *timer) {
    ActiveTask *task = CONTAINER_OF(timer, ActiveTask, end);
    end_task(task, task->state);
}

ActiveTask *active_task_start(TaskOwner *owner, TaskContext context) {
    ActiveTask *task = MEMORY_NEW(ActiveTask);
    task->base = (StepOwner){end_step, context};
    task->owner = owner;
    generation_retain(context.generation);
    DL_APPEND(context.run->running, task);
    login_begin_task(&task->base.task);
    flow_run_begin(&task->base.task);
    task->state = flow_run_advance(&task->flow, &task->base.task);
    task->end.fire = end_unstarted;
    if (task->state == STATE_RUNNING)
        start_next_step(task);
    else
        timers_set(&context.run->timers, &task->end, TIMER_SOON);
    return task;
}

void active_task_cancel(ActiveTask *task, Cause cause) {
    if (!task->is_cancelled) {
        task->base.task.run->cancelling++;
        if (task->step)
            active_step_cancel(task->step);
    }
    task->is_cancelled = true;
    task->cancel_cause = cause;
}

void active_task_fail(ActiveTask *task, Slice words) {
    active_task_cancel(task, task->cancel_cause);
    active_step_fault(task->step, words);
}

void active_task_wind_down(ActiveTask *task, Cause cause) {
    if (task->is_cancelled || !task->step || !active_step_wind_down(task->step))
        active_task_cancel(task, cause);
    task->cancel_cause = cause;
}

const Step *active_task_planned_step(const ActiveTask *task) {
    return task->step ? &planned(task)->steps[task->flow.next_step - 1] : NULL;
}

TaskContext *active_task_context(ActiveTask *task) {
    return &task->base.task;
}

bool active_task_is_stopped(const ActiveTask *task) {
    return task->step && task->step->is_stopped;
}

void active_task_step(ActiveTask *task) {
    if (!task->step)
        return;
    task->step->waiter.passes_closed = task->step->passes_pause = true;
    active_step_resume(task->step);
}

void active_task_continue(ActiveTask *task) {
    task->base.task.stops = false;
    if (task->step)
        active_step_resume(task->step);
}

void active_task_report_progress(RunContext *run) {
    for (ActiveTask *task = run->running; task; task = task->next) {
        Progress progress;
        if (!task->step || !active_step_progress(task->step, &progress) ||
            memcmp(&progress, &task->reported, sizeof progress) == 0)
            continue;
        task->reported = progress;
        task->reported.snapshot = NULL;
        publisher_progress(&run->publisher, task->base.task.latest_index, progress);
    }
}
