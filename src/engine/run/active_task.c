#include "run/active_task.h"

#include "run/step_drivers.h"

struct ActiveTask {
    StepOwner base;
    TaskOwner *owner;
    ActiveStep *step;
    uint32_t next_step, requests;
    Progress reported;
};

static const Task *planned(const ActiveTask *task) {
    return &task->base.context->plan->tasks[task->base.task];
}

static void start_next_step(ActiveTask *task) {
    static const StepDriver *const drivers[] = {
        [STEP_SINGLE] = &single_step_driver,
        [STEP_SERIAL] = &repeat_step_driver,
        [STEP_PARALLEL] = &repeat_step_driver,
        [STEP_POLL] = &poll_step_driver,
    };
    uint32_t index = task->next_step++;
    task->step = active_step_start(drivers[planned(task)->steps[index].mode], &task->base, index);
}

static void end_step(StepOwner *base, State state, uint32_t requests) {
    ActiveTask *task = (ActiveTask *)base;
    task->requests += requests;
    if (state == STATE_PASSED && task->next_step < planned(task)->step_count) {
        start_next_step(task);
        return;
    }
    task->owner->task_ended(task->owner, base->task, state, task->requests);
    cookie_jar_free(base->jar);
    free(task);
}

ActiveTask *active_task_start(TaskOwner *owner, RunContext *context, uint32_t index) {
    ActiveTask *task = MEMORY_NEW(ActiveTask);
    task->base = (StepOwner){.step_ended = end_step, .context = context, .task = index};
    task->owner = owner;
    if (planned(task)->cookies)
        task->base.jar = cookie_jar_new();
    start_next_step(task);
    return task;
}

void active_task_cancel(ActiveTask *task) {
    active_step_cancel(task->step);
}

void active_task_report_progress(ActiveTask *task) {
    Progress progress = active_step_progress(task->step);
    if (memcmp(&progress, &task->reported, sizeof progress) == 0)
        return;
    task->reported = progress;
    publisher_progress(&task->base.context->publisher, task->base.task, progress);
}
