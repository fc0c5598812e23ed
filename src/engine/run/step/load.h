// What a repeat with `for` adds to any other: when each request leaves, which calls the outputs
// get, and its figures over time. It needs the workers' lock.
#pragma once

#include "run/step/active_step.h"

typedef struct Load Load;

// Asks for its first slots. NULL, with the step's fault set, where it cannot run as planned.
Load *load_start(ActiveStep *step);
// Accepts NULL.
void load_free(Load *load);

// Sends a call for each slot held.
void load_send(Load *load, size_t slots);
// Counts a call that has ended, and returns whether it was published.
bool load_count(Load *load, const StepCall *call);
// Whether a call that has ended may be why the step fails.
bool load_suspects(const StepCall *call);
// Asks for a slot if a request is due, or sets the step's `wake` for when one will be. False once
// it will send no more.
bool load_pace(Load *load);

// These two are for after its last call, on any thread.

// Adds to the figures that the checker has given the result.
void load_add_figures(Load *load, StepResult *result);
// Why it stopped before its time, or NULL.
const StepResult *load_shortfall(const Load *load);
