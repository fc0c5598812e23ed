// The steps of a login that a renewal takes again. A step with an `undo` makes something, and its
// undo runs once, so a renewal keeps to the steps that lie between such steps and `validFor`.
#pragma once

#include "plan/plan.h"

typedef struct {
    uint32_t first, end;
    const Step *conflict; // has an undo, and cannot be left out of a renewal; or NULL
} LoginSteps;

LoginSteps login_steps_find(const Task *login);
// Whether a renewal leaves out this step, or this call with its whole flow.
bool login_steps_runs_once(const Task *login, LoginSteps renewed, uint32_t index);
// Whether the task is the undo of a step that has `validFor`.
bool login_steps_is_logout(const Plan *plan, const Task *task);
