// From a step and its responses to verdicts and results. It does no I/O and runs on any thread.
#pragma once

#include "check/step_scope.h"

typedef struct {
    const Step *step;
    const StepScope *scope;
    Evaluation evaluation; // in that scope
    bool explain_held;     // an assertion that holds gets its values too
    StepResult *result;
    Results *results;
} Check;

// Evaluates a poll's `until`, and returns whether each held. If one errored on a cut body, it
// makes the step errored.
bool check_until(const Check *check);

// Evaluates every assertion, captures the results, and sets the step's state. A step that does not
// pass captures only from responses whose status it expected, and withholds the other results.
void check_step(const Check *check);

// Withholds the secret results that can be read. It is for a response that ends no step,
// and that may still be shown.
void check_secrets(const Check *check);

// Captures as a step that has failed does, for the clean-up after a step that was not judged.
void check_salvage(const Check *check);

// Whether a step that repeats reads bodies, and reads them only in sieves.
bool check_can_sift(const Step *step);
// Whether one of its responses passes them all, so that nothing will read its body again.
bool check_sift(const Step *step, const Evaluation *evaluation, const Answer *answer);
