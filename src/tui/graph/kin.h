// The ancestors and the dependants of one task, however far away.
#pragma once

#include "tui/task_list.h"

// A zeroed one is ready.
typedef struct {
    bool *is_related; // for each task; the task itself counts
    uint32_t task;
} Kin;

void kin_follow(Kin *kin, const TaskList *list, uint32_t task);
bool kin_has(const Kin *kin, const TaskList *list, uint32_t task);
void kin_free(Kin *kin);
