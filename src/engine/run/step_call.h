// One call of a step, from its slot at the gate to its verdicts.
#pragma once

#include "check/findings.h"
#include "run/call.h"

typedef struct ActiveStep ActiveStep;

typedef struct StepCall {
    Call call;
    ActiveStep *step;
    size_t number;      // from 1, in the order in which the step's calls ended
    StepResult *result; // what `examine` made of it, or NULL
    Findings findings;
    bool is_sifted;
    Job job;
    struct StepCall *prev, *next;
} StepCall;

// Accepts NULL.
void step_call_free(StepCall *call);
// With its item, under `over`.
Answer step_call_answer(const StepCall *call);
// The caller takes over the call's result, if there is a call and it has one.
StepResult *step_call_take_result(StepCall *call);
// Why the call has no usable response, or an empty slice.
Slice step_call_error(const StepCall *call);
