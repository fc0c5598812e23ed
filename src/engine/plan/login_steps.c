#include "plan/login_steps.h"

static bool is_within(const Task *task, uint32_t step, uint32_t call) {
    while (step != call && task->steps[step].caller)
        step = task->steps[step].caller - 1;
    return step == call;
}

// Whether the step, or a step of the flow that it calls, has `validFor`.
static bool expires(const Task *task, uint32_t index) {
    for (uint32_t step = 0; step <= index; step++)
        if (task->steps[step].details->valid_for.line && is_within(task, step, index))
            return true;
    return false;
}

// A flow that makes something and does not log in is left out as a whole.
static uint32_t outermost_maker(const Task *task, uint32_t index) {
    while (task->steps[index].caller && !expires(task, task->steps[index].caller - 1))
        index = task->steps[index].caller - 1;
    return index;
}

LoginSteps login_steps_find(const Task *login) {
    uint32_t first_expiring = login->step_count, last_expiring = 0;
    for (uint32_t i = 0; i < login->step_count; i++) {
        if (!login->steps[i].details->valid_for.line)
            continue;
        first_expiring = i < first_expiring ? i : first_expiring;
        last_expiring = i;
    }
    LoginSteps renewed = {.end = login->step_count};
    for (uint32_t i = 0; i < login->step_count; i++) {
        if (!login->steps[i].details->undo || login->steps[i].details->valid_for.line)
            continue;
        const uint32_t maker = outermost_maker(login, i);
        if (maker < first_expiring)
            renewed.first = maker + 1;
        else if (maker < last_expiring || expires(login, maker))
            renewed.conflict = &login->steps[i];
        else if (maker < renewed.end)
            renewed.end = maker;
    }
    return renewed;
}

bool login_steps_runs_once(const Task *login, LoginSteps renewed, uint32_t index) {
    return (index < renewed.first || index >= renewed.end) && !expires(login, index);
}

bool login_steps_is_logout(const Plan *plan, const Task *task) {
    const Task *login =
        task->details->undo && task->expires ? &plan->tasks[task->needs[0].task] : NULL;
    for (uint32_t i = 0; login && i < login->step_count; i++)
        if (login->steps[i].details->undo == task->details->undo)
            return login->steps[i].details->valid_for.line != 0;
    return false;
}
