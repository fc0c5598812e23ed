// One load of the plans, with what its tasks have captured. A task that is running keeps its
// generation, whatever is loaded after it.
#pragma once

#include "check/step_scope.h"
#include "plan/plan.h"

#include <stdatomic.h>

typedef struct {
    atomic_size_t references; // a scratch request's engine may renew a login of this one
    Plan *plan;
    Results *results; // one for each task
} Generation;

// Takes over the plan.
Generation *generation_new(Plan *plan);
Generation *generation_retain(Generation *generation);
void generation_release(Generation *generation);

// Replaces a task's results with a copy of these.
void generation_set_results(Generation *generation, uint32_t task, const Results *results);
// Whether they hold every name of an edge's `results`.
bool generation_has_results(const Generation *generation, uint32_t task, Slice names);
