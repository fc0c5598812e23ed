// Whether a task runs, where the graph alone cannot say.
#pragma once

#include "run/schedule/task_table.h"

typedef struct {
    TaskChange end;    // STATE_WAITING lets it run. Any other is how it ends, with nothing sent.
    StepResult *fault; // why it errored; else NULL. The caller takes it over.
} RunCondition;

RunCondition run_condition_evaluate(const TaskTable *table, uint32_t task, Effect upstream);

// Once all its rows have ended: gives it a list for each result that any of them captured, and
// returns how it ends.
TaskChange run_condition_of_join(const TaskTable *table, uint32_t join);
