// The names that a step's templates and checks can read.
#pragma once

#include "check/response_list.h"
#include "check/results.h"
#include "plan/plan.h"

typedef struct {
    Scope scope;
    const Plan *plan;
    const Results *results; // one for each task of the plan
    uint32_t task;
    uint32_t repeat_index;
    const Value *item;      // NULL but in the request of a step with `over`
    const Answer *previous; // NULL but in a later request of a step with `while`
    const Answer *answer;   // NULL before there is one, and in the checks of a step that repeats
    const ResponseList *responses; // NULL but in the checks and the `while` of a step that repeats
    Value selection;               // some of those, which `responses` then stands for; else absent
} StepScope;

StepScope step_scope_make(const Plan *plan, const Results *results, uint32_t task);
