// A part of a plan's tasks, given as a mark for each.
#pragma once

#include "plan/plan.h"

// Also marks all that the marked tasks need. One that is left out needs nothing.
void subset_add_needs(const Plan *plan, bool *marks);

// Marks a join just where any of its rows is marked.
void subset_add_joins(const Plan *plan, bool *marks);

// Drops the other tasks, with the edges to them, and returns the plan's new
// tasks. Files and holds stay, so that they have the same numbers in every shard.
Task *subset_keep(Plan *plan, const bool *marks);

// Gives the task's name its new `place`, and the task edges to the new places of its needs. Those
// with the place GRAPH_NO_TASK are dropped.
void subset_renumber(Plan *plan, Task *task, uint32_t place, const uint32_t *places);

// A copy of the tasks in which a join that nothing needs needs no row.
const Task *subset_loosen_joins(const Plan *plan, Arena *arena);
