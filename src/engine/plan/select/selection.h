// Which of the loaded tasks a run takes.
#pragma once

#include "plan/plan.h"
#include "plan/problem.h"

// Tasks of an earlier run, and the same tasks in a plan as it is now.

typedef struct {
    Slice plan, location; // of its file
    Slice name;           // its own
} PastTask;

typedef struct PastTasks {
    const PastTask *items;
    size_t count;
} PastTasks;

typedef struct {
    const char *const *items;
    size_t count;
} Words;

// A task is chosen if it meets each kind of condition that is given, by any of its words. A zeroed
// Selection takes every task.
typedef struct {
    Words globs, tags, skipped_tags;
    const PastTasks *failed;
    Shard shard;
} Selection;

// By its own name, or with a / in the glob by its plan's too.
bool selection_has_name(const Plan *plan, const Task *task, const char *glob);

bool selection_takes_all(const Selection *selection);

// Narrows a sound plan to the chosen tasks and all that they need, and then to its shard. False,
// with a problem, if nothing is chosen.
bool selection_apply(const Selection *selection, Plan *plan, Problems *problems);
