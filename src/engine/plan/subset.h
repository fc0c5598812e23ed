// A part of a plan's tasks, given as a mark for each.
#pragma once

#include "plan/plan.h"

// Also marks all that the marked tasks need.
void subset_add_needs(const Plan *plan, bool *marks);

// Drops the other tasks, which no marked task may need, and returns the plan's new tasks. Files and
// holds stay, so that they have the same numbers in every shard.
Task *subset_keep(Plan *plan, const bool *marks);
