#include "record/graph.h"

void graph_free(Graph *graph) {
    if (graph)
        arena_free(&graph->arena);
}
