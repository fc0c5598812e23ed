// Whether a task runs, where the graph alone cannot say.
#pragma once

#include "run/roster.h"

typedef struct {
    TaskChange end;    // STATE_WAITING lets it run. Any other is how it ends, with nothing sent.
    StepResult *fault; // why it errored; else NULL. The caller takes it over.
} Ruling;

Ruling ruling_make(const Roster *roster, uint32_t task, Effect upstream);
