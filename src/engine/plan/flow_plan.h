// The keys that say whether a task runs, and with whose cookies: `when` and `cookies.from`.
#pragma once

#include "plan/section.h"

// `entries` are those of the task.
void flow_plan_read(const Entries *entries, uint32_t task);

// Reports each `from` in the list of tasks that names a task with no jar, once all have been read.
void flow_plan_check_jars(const Site *list);
