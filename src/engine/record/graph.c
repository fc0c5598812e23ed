#include "record/graph.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/table.h"

Slice graph_own_name(const Graph *graph, uint32_t task) {
    return slice_after_last(graph->tasks[task].name, '/');
}

Slice graph_identity(Slice path, Slice name, Arena *arena) {
    Buffer identity = {0};
    buffer_append(&identity, path);
    buffer_append_byte(&identity, '\0');
    buffer_append(&identity, name);
    return buffer_finish(&identity, arena);
}

static Slice identity_of(const Graph *graph, uint32_t task, Arena *arena) {
    return graph_identity(graph->files[graph->tasks[task].file].path, graph_own_name(graph, task),
                          arena);
}

uint32_t *graph_match(const Graph *from, const Graph *to) {
    Table tasks = {0};
    for (uint32_t task = 0; task < to->task_count; task++)
        table_add(&tasks, identity_of(to, task, &tasks.arena))->index = task;
    uint32_t *matches = MEMORY_ARRAY(uint32_t, from->task_count);
    for (uint32_t task = 0; task < from->task_count; task++) {
        const TableSlot *match = table_find(&tasks, identity_of(from, task, &tasks.arena));
        // One that gains or loses `each` is another task: a join has no steps and no run.
        bool is_same = match && to->tasks[match->index].is_join == from->tasks[task].is_join;
        matches[task] = is_same ? (uint32_t)match->index : GRAPH_NO_TASK;
    }
    table_free(&tasks);
    return matches;
}

void graph_free(Graph *graph) {
    if (graph)
        arena_free(&graph->arena);
}
