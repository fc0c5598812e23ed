// The tasks of one load of the plans, as front ends see them. It borrows nothing from the plan.
#pragma once

#include "base/arena.h"
#include "base/clock.h"
#include "openapi/outline.h"
#include "value/value.h"

#define GRAPH_NO_TASK UINT32_MAX

typedef struct {
    Slice name;      // the plan's `name`, or its file's stem
    Slice path;      // as the user gave it
    Slice location;  // the path as seen from the working directory
    uint64_t digest; // the slice_hash of its bytes as loaded
    // Only where the run keeps passed values, and never from a log.
    SharedValue *env;
    SharedValue *const *included_envs; // of which a later one wins
    uint32_t included_count;
    Slice base_url; // only under `vero explore`
} GraphFile;

typedef struct {
    uint32_t task;
    Slice results; // those read over this edge, as "orderId, token"; may be empty
} GraphEdge;

// What most steps lack, or have in common. Steps with the same may share one.
typedef struct {
    // As written, with its templates: "GET /orders/{{ id }}". It may hold a secret. Empty unless
    // the run keeps passed values.
    Slice title;
    Slice text; // its YAML; only under `vero explore`
    // A task has the steps of each flow that it calls, and right after them the calling step.
    uint32_t number; // from 1, in the list where it is written; 0 where that is its place
    uint32_t caller; // the index of the calling step, plus 1; else 0
    Slice flow;      // that it calls, or empty
    Slice path;      // of the file that has it, where that is not its task's; else empty
} GraphStepDetails;

typedef struct {
    Slice name; // may be empty
    const GraphStepDetails *details;
    uint32_t line;
} GraphStep;

// "GET"
static inline Slice graph_step_verb(const GraphStep *step) {
    return slice_take(step->details->title, slice_find(step->details->title, SLICE(" ")));
}

// "/orders/{{ id }}"
static inline Slice graph_step_target(const GraphStep *step) {
    return slice_skip(step->details->title, graph_step_verb(step).len + 1);
}

// As GraphStepDetails.
typedef struct {
    const uint32_t *holds;
    const Slice *tags;
    uint32_t hold_count, tag_count;
    Slice row_path;       // of the file that has its row, for a row of `each`
    Slice missing_secret; // why it cannot be sent, or empty
} GraphTaskDetails;

typedef struct {
    Slice name; // as shown: "login", or "orders/login" in a run of several plans
    const GraphEdge *needs;
    const GraphStep *steps;
    const GraphTaskDetails *details;
    uint64_t fingerprint; // the upper half of what it sends, and the lower of what it checks
    uint32_t file, line;
    uint32_t row_line; // in its `row_path`; 0 for any other task
    uint32_t ordinal;  // its place among the tasks of all shards
    uint32_t need_count, step_count;
    bool yields_secret; // its transcripts may hold a secret that is known only once it has ended
    // It has no steps and is no task to a reader. It stands for the rows that it needs, which are
    // the tasks right after it.
    bool is_join;
} GraphTask;

// Part `index` of `count`, from 1. A run that is not sharded is 1 of 1.
typedef struct {
    uint32_t index, count;
} Shard;

typedef struct {
    Arena arena; // holds the graph itself too
    const GraphFile *files;
    GraphTask *tasks; // in plan order
    const Slice *holds;
    uint32_t file_count, task_count, hold_count;
    ContractOutlines contracts;
    Slice run_id;
    bool run_id_is_given; // by --run-id, so that the shards of one run must agree on it
    Shard shard;
    uint64_t fingerprint; // of the plans and the selection: the same in every shard of a run
    Nanos wall_origin;    // on clock_wall(), where the times of the events that follow count from
} Graph;

// What a task waits for as the plan has it: for a join, what each of its rows does.
static inline const GraphTask *graph_as_written(const GraphTask *task) {
    return task + task->is_join;
}

typedef struct {
    char text[256];
} StepNumber;

// As written: "3", or "2.1" for the first step of the flow that step 2 calls.
StepNumber graph_step_number(const GraphTask *task, uint32_t step);
// Of the file that has the step, as shown.
Slice graph_step_path(const Graph *graph, const GraphTask *task, uint32_t step);
// The same as seen from the working directory. It is in the arena.
Slice graph_step_location(const GraphFile *file, const GraphStep *step, Arena *arena);
// A deep copy of the task's steps.
GraphStep *graph_copy_steps(const GraphTask *task, Arena *arena);

// Without its plan's name.
Slice graph_own_name(const Graph *graph, uint32_t task);
// What stays of a task between loads and runs, as one key: its plan's path and its own name.
Slice graph_identity(Slice path, Slice name, Arena *arena);
Slice graph_task_identity(const Graph *graph, uint32_t task, Arena *arena);
// For each task of `from`, the same task in `to`, or GRAPH_NO_TASK. Released with free().
uint32_t *graph_match(const Graph *from, const Graph *to);

// Accepts NULL.
void graph_free(Graph *graph);
