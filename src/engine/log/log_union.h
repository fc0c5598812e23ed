// The graph of a whole run, put together from those of its shards.
#pragma once

#include "log/log_part.h"

// Where the tasks, files and holds of one part are in the whole.
typedef struct {
    uint32_t *tasks, *files, *holds;
} PartPlaces;

typedef struct {
    Graph *graph;       // for the caller to free or hand on
    PartPlaces *places; // for each part
    uint32_t *owners;   // for each task, the first part in which it has its worst state
} LogUnion;

// All but the graph is in the arena. False where the parts contradict each other.
bool log_union_make(const LogPart *parts, size_t count, Arena *arena, LogUnion *whole);
