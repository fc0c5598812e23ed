// Lets one task run apart from a run, on copies of the results and the cookies that the run has.
#pragma once

#include "run/engine.h"
#include "run/schedule/task_table.h"

// Takes over the plan, and drops all of it but the task and what is upstream. In the table those
// have passed, and only the task waits. Returns its new index.
uint32_t loan_prepare(Plan *plan, uint32_t task, TaskTable *table);
// With the lender's lock. False where it lacks something that the task reads.
bool loan_take(TaskTable *table, uint32_t task, const TaskTable *lender, LackingTask *lacking,
               Arena *arena);
