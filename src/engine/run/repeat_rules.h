// How many calls a repeat makes, where `over` or `while` decides that.
#pragma once

#include "expr/tally.h"
#include "run/active_step.h"

// Gives the step its items, which live in the arena, and its count. Or else gives it a fault, and
// returns false.
bool repeat_rules_take_items(ActiveStep *step, Arena *arena);

// Whether another call follows the step's `previous`. It sets the fault where `while` cannot be
// evaluated, or still holds at `max`. It runs on any thread.
bool repeat_rules_go_on(const ActiveStep *step, const ResponseList *responses, Tallies *tallies,
                        StepResult **fault);
