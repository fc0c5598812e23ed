// Holds a step's responses against its OpenAPI contract: which operations they reached, and where
// they departed from them.
#pragma once

#include "base/vector.h"
#include "plan/plan.h"

typedef struct Visit Visit;

// It grows with the kinds of response, not with their number. A zeroed one is empty.
typedef struct {
    VECTOR(Visit) list;
    uint32_t calls;
    bool has_fault;
} Visits;

// NULL where the step has none.
const PlanContract *contract_of_step(const Plan *plan, uint32_t task, const Step *step);

// Of one call, with its hops.
Visits visits_of_call(const PlanContract *contract, const Answer *answer, Arena *scratch);
// Adds the next call of a step. Empties `call`, but for its `has_fault`.
void visits_add(Visits *visits, Visits *call, StepMode mode);
void visits_free(Visits *visits);
