// One task's upstream and downstream, in layers: every edge among them leads to a later layer.
// A join stands for its rows.
#pragma once

#include "tui/task_list.h"

#define RELATIVES_NONE INT32_MAX

// A zeroed one is ready.
typedef struct {
    // For each task, the length of the longest chain between it and `task`: negative upstream, or
    // RELATIVES_NONE.
    int32_t *distance;
    uint32_t task;
} Relatives;

void relatives_follow(Relatives *relatives, const TaskList *list, uint32_t task);
// The task itself counts, but not the other rows of its `each`.
bool relatives_has(const Relatives *relatives, const TaskList *list, uint32_t task);
void relatives_free(Relatives *relatives);

typedef struct {
    uint32_t *tasks;
    uint32_t count;
    uint32_t focus; // the place of the task at which a walk arrives
} Layer;

// A zeroed one is empty.
typedef struct {
    const TaskList *list;
    Relatives relatives;
    Layer *items;
    int count, centre;
    uint32_t upstream, downstream; // how many tasks
    uint32_t *place;               // of each task in its layer
    Arena arena;
} Layers;

void layers_build(Layers *layers, const TaskList *list, uint32_t task);
void layers_free(Layers *layers);

// The layer of a task, or -1.
int layers_find(const Layers *layers, uint32_t task);
// Unless the focus of layer `to` has an edge with that of `from`, moves it to a task that has.
void layers_align(Layers *layers, int from, int to);
