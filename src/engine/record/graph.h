// The tasks of one load of the plans, as front ends see them. It borrows nothing from the plan.
#pragma once

#include "base/arena.h"

typedef struct {
    Slice name;     // the plan's `name`, or its file's stem
    Slice path;     // as the user gave it
    Slice location; // the path as seen from the working directory
} GraphFile;

typedef struct {
    uint32_t task;
    Slice results; // those read over this edge, as "orderId, token"; may be empty
} GraphEdge;

typedef struct {
    Slice name; // may be empty
    uint32_t line;
} GraphStep;

typedef struct {
    Slice name; // as shown: "login", or "orders/login" in a run of several plans
    uint32_t file, line;
    const GraphEdge *needs;
    const uint32_t *holds;
    const GraphStep *steps;
    uint32_t need_count, hold_count, step_count;
    bool yields_secret; // its exchanges may hold a secret that is known only once it has ended
} GraphTask;

typedef struct {
    Arena arena; // holds the graph itself too
    const GraphFile *files;
    const GraphTask *tasks; // in plan order
    const Slice *holds;
    uint32_t file_count, task_count, hold_count;
} Graph;

// Accepts NULL.
void graph_free(Graph *graph);
