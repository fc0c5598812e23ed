// Tasks of an earlier run, and the same tasks in a plan as it is now.
#pragma once

#include "plan/plan.h"
#include "plan/problem.h"

typedef struct {
    Slice plan, location; // of its file
    Slice name;           // its own
} PastTask;

typedef struct PastTasks {
    const PastTask *items;
    size_t count;
} PastTasks;

// A file is known by its location or, since a log may come from another machine, by its plan's
// name. Warns of the tasks that are gone.
void past_tasks_mark(const PastTasks *past, const Plan *plan, bool *marks, Problems *problems);
