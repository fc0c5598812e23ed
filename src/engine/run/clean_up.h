// What the clean-up tasks still wait for when a run is cut short.
#pragma once

#include "run/roster.h"

// For each task, whether it is running a step with a result that a waiting `always` task reads.
// Released with free().
bool *clean_up_find_awaited(const Roster *roster);
