// What came of holding a step's responses against its contract: which operations they reached, and
// where they departed from them. It grows with the kinds of response, not with their number.
#pragma once

#include "check/mismatch.h"
#include "plan/plan.h"

// The responses with one status from one operation, or those from one URL that matched none.
typedef struct {
    Clause clause;
    int status;
    uint32_t count, faults;
    Mismatch *first_fault;
    Buffer unmatched; // the method and the URL without its query
} Finding;

// A zeroed one is empty.
typedef struct {
    VECTOR(Finding) list;
    uint32_t calls;
    bool has_fault;
} Findings;

// NULL where the step has no contract.
const PlanContract *findings_contract(const Plan *plan, uint32_t task, const Step *step);

// Checks the answer to one call, with its hops, on any thread.
Findings findings_of_call(const PlanContract *contract, const Answer *answer, Arena *scratch);
// Adds the next call of a step. Empties `call`, but for its `has_fault`.
void findings_add(Findings *findings, Findings *call, StepMode mode);
// Gives the result its visits and verdicts, and fails it on a mismatch. Verdicts that held are left
// out of a step that passes unless `with_held`. Empties the findings.
void findings_conclude(Findings *findings, const PlanContract *contract, const Step *step,
                       bool with_held, StepResult *result);
void findings_free(Findings *findings);
