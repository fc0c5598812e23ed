// The graph as a list: a fixed topological order in which a task's dependants follow it, and the
// edges read forwards. The rows of `each` follow their join, which has their edges in their place.
#pragma once

#include "record/graph.h"

typedef struct {
    Arena arena;
    const uint32_t *order;    // the tasks, a plan at a time
    const uint32_t *position; // each task's place in that
    const uint32_t *head;     // for a row, its join; for any other task, itself
    // Those of task t are dependants[first_dependant[t]] up to first_dependant[t + 1], in plan
    // order.
    const uint32_t *first_dependant, *dependants;
} Outline;

// What gives a task the edges that lead to it here.
const GraphTask *outline_edges(const GraphTask *task);

Outline outline_make(const Graph *graph);
void outline_free(Outline *outline);
