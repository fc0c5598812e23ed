// What a step expects of its responses' statuses, where it says so and where it does not.
#pragma once

#include "check/step_scope.h"

// A step that never reads a status implies that it is below 500, or below 400 if the step has no
// check at all. True, with the failed verdict in the arena, where a response breaks that.
bool status_find_fault(const Step *step, const StepScope *scope, Verdict *verdict, Arena *arena);

// Whether the responses in scope have the statuses that the step asserts. Where it asserts none,
// whether they are below 400.
bool status_is_expected(const Step *step, const StepScope *scope, Arena *scratch);

// The responses of a repeat that are below 400, as a list in the arena.
Value status_select_successes(const Step *step, const ResponseList *responses, Arena *arena);
// Those of such a list that would be expected if each were the step's only response, or that its
// assertions on the status count.
Value status_select_expected(const Step *step, const StepScope *scope, Value successes,
                             Arena *arena);
