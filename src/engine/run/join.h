// The task that stands for the rows of `each`.
#pragma once

#include "run/roster.h"

// Once all its rows have ended: gives it a list for each result that any of them captured, and
// returns how it ends.
TaskChange join_end(const Roster *roster, uint32_t join);
