// The edges between tasks: written in `needs`, or inferred from reading a result.
#pragma once

#include "plan/load/site.h"

// Orders a directed graph and finds its cycles, in linear time and without recursion.

typedef struct {
    uint32_t *items;
    size_t count;
} Nodes;

// Each node points to the next, and the last to the first.
typedef struct Cycle {
    Nodes nodes;
    const struct Cycle *next;
} Cycle;

typedef struct {
    const uint32_t *order; // every node, after those it points to unless a cycle prevents that
    const Cycle *cycles;   // no two share a node; NULL only if there is no cycle
} Ordering;

// `targets[i]` are the nodes that node i points to.
Ordering ordering_find(const Nodes *targets, size_t count, Arena *arena);

// "a -> b -> a", without the middle of a long cycle.
const char *ordering_describe(const Cycle *cycle, const Slice *names, Arena *arena);

// Every task of the plan, each after those that it needs.
const uint32_t *ordering_of_tasks(const Plan *plan, Arena *arena);

// Whether any of the uses reads a result.
bool edge_is_in(const Load *load, UseRange uses);

// Notes that a task has these uses, and links it to the others whose results they read.
void edge_add_reads(Load *load, uint32_t task, UseRange uses);
// The same for uses that say nothing of what the task acts on, such as those of a default.
void edge_add_support(Load *load, uint32_t task, UseRange uses);

// For each task of the file, whether the uses read it or one of its dependants. NULL if they read
// no task.
const bool *edge_find_ancestors(Source *source, UseRange uses);

// Gives the file's tasks their edges, and reports cycles under `tasks`.
void edge_finish(const Site *tasks);
