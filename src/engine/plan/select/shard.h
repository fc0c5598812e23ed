// Splits a plan's tasks into parts that can run on different machines.
#pragma once

#include "plan/plan.h"

enum { SHARD_MAX_COUNT = 10000 };

// For each task, whether it runs in this part. The answer depends only on the graph and on how many
// requests each task plans. Released with free().
bool *shard_members(const Plan *plan, Shard shard);
