// The graph as a list: a fixed topological order in which a task's dependants follow it, and the
// edges read forwards.
#pragma once

#include "record/graph.h"

typedef struct {
    Arena arena;
    const uint32_t *order;    // the tasks, a plan at a time
    const uint32_t *position; // each task's place in that
    // Those of task t are dependants[first_dependant[t]] up to first_dependant[t + 1], in plan
    // order.
    const uint32_t *first_dependant, *dependants;
} Outline;

Outline outline_make(const Graph *graph);
void outline_free(Outline *outline);
