// A clean-up runs if and only if what it removes was made.
#pragma once

#include "run/schedule/task_table.h"

// How an `always` task ends with nothing sent, or STATE_WAITING where it has something to remove.
TaskChange clean_up_decide(const Generation *generation, uint32_t task, Effect upstream);

// For the task of an undo: what its step kept for it. Absent where that step made nothing.
Value clean_up_kept_for_undo(const Generation *generation, uint32_t task);

// A result that this step of a clean-up reads and that was never captured, or NULL.
const Reference *clean_up_find_missing(const Generation *generation, uint32_t task, uint32_t step);

// For each task, whether it is running a step with an undo, or with a result that a waiting
// `always` task reads. Released with free().
bool *clean_up_find_awaited(const TaskTable *table);
