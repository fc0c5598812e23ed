// Orders a directed graph and finds its cycles, in linear time and without recursion.
#pragma once

#include "base/arena.h"

typedef struct {
    uint32_t *items;
    size_t count;
} Nodes;

// Each node points to the next, and the last to the first.
typedef struct Loop {
    Nodes nodes;
    const struct Loop *next;
} Loop;

typedef struct {
    const uint32_t *order; // every node, after those it points to unless a cycle prevents that
    const Loop *loops;     // no two share a node; NULL only if there is no cycle
} Ordering;

// `targets[i]` are the nodes that node i points to.
Ordering ordering_find(const Nodes *targets, size_t count, Arena *arena);

// "a -> b -> a", without the middle of a long loop.
const char *ordering_describe(const Loop *loop, const Slice *names, Arena *arena);
