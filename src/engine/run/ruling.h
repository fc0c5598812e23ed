// Whether a task runs, where the graph alone cannot say.
#pragma once

#include "run/roster.h"

// A state of STATE_WAITING lets it run. Any other is how it ends, with nothing sent.
TaskChange ruling_make(const Roster *roster, uint32_t task, bool upstream_started);
