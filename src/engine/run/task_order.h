// The graph read forwards, and the order in which ready tasks start: the longest remaining chain
// first, and then plan order.
#pragma once

#include "plan/plan.h"

typedef struct {
    const uint32_t *by_rank; // the tasks, first to last
    const uint32_t *rank;    // each task's place in that
    // Those of task t are dependants[first_dependant[t]] up to first_dependant[t + 1], by rank.
    const uint32_t *first_dependant, *dependants;
} TaskOrder;

TaskOrder task_order_make(const Plan *plan, Arena *arena);
