// Which `always` tasks go with which others, when a plan is narrowed to a selection or a shard.
#pragma once

#include "plan/plan.h"

// An `always` task, or the join of such rows.
bool clean_up_rules_is_one(const Plan *plan, const Task *task);

// Adds to `chosen`, which holds all that it needs, each clean-up that is not `barred` and whose
// results are all read from chosen tasks; or, if it reads none, whose needs are all chosen. In
// place of a need that is not chosen, it then waits for the chosen tasks upstream of that need.
void clean_up_rules_bring_along(Plan *plan, bool *chosen, const bool *barred);

// Whether the task takes credentials or cookies over this edge, and nothing else.
bool clean_up_rules_only_logs_in(const Plan *plan, const Task *task, const Edge *need);
// Whether it reads a result that is no credential.
bool clean_up_rules_reads_data(const Plan *plan, const Task *task);
