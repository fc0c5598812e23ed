#include "tui/outline.h"

#include "base/vector.h"

const GraphTask *outline_edges(const GraphTask *task) {
    static const GraphTask none = {0};
    return task->row_line ? &none : graph_as_written(task);
}

static void link_dependants(Outline *outline, const Graph *graph) {
    uint32_t *first = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count + 1);
    for (uint32_t task = 0; task < graph->task_count; task++) {
        const GraphTask *edges = outline_edges(&graph->tasks[task]);
        for (uint32_t i = 0; i < edges->need_count; i++)
            first[edges->needs[i].task]++;
    }
    for (uint32_t task = 0; task < graph->task_count; task++)
        first[task + 1] += first[task];
    uint32_t *dependants = ARENA_ARRAY(&outline->arena, uint32_t, first[graph->task_count]);
    for (uint32_t task = graph->task_count; task-- > 0;) {
        const GraphTask *edges = outline_edges(&graph->tasks[task]);
        for (uint32_t i = 0; i < edges->need_count; i++)
            dependants[--first[edges->needs[i].task]] = task;
    }
    outline->first_dependant = first;
    outline->dependants = dependants;
}

static void find_heads(Outline *outline, const Graph *graph) {
    uint32_t *head = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    for (uint32_t task = 0; task < graph->task_count; task++)
        head[task] = graph->tasks[task].row_line ? head[task - 1] : task;
    outline->head = head;
}

// Edges between plans do not count: a plan's tasks stay together, after the plans that they need.
static uint32_t count_needs_in_plan(const Graph *graph, const GraphTask *task) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < task->need_count; i++)
        count += graph->tasks[task->needs[i].task].file == task->file;
    return count;
}

// Depth first, so that a chain stays together and needs few lanes.
static void sort_tasks(Outline *outline, const Graph *graph) {
    uint32_t *order = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    uint32_t *position = ARENA_ARRAY(&outline->arena, uint32_t, graph->task_count);
    uint32_t *unplaced_needs = MEMORY_ARRAY(uint32_t, graph->task_count);
    VECTOR(uint32_t) ready = {0};
    for (uint32_t task = graph->task_count; task-- > 0;) {
        unplaced_needs[task] = count_needs_in_plan(graph, outline_edges(&graph->tasks[task]));
        if (unplaced_needs[task] == 0 && outline->head[task] == task)
            VECTOR_PUSH(&ready, task);
    }
    for (uint32_t placed = 0; ready.count;) {
        uint32_t task = ready.items[--ready.count];
        for (uint32_t member = task; member < graph->task_count && outline->head[member] == task;
             member++) {
            order[placed] = member;
            position[member] = placed++;
        }
        for (uint32_t i = outline->first_dependant[task + 1];
             i-- > outline->first_dependant[task];) {
            uint32_t next = outline->dependants[i];
            if (graph->tasks[next].file == graph->tasks[task].file && --unplaced_needs[next] == 0)
                VECTOR_PUSH(&ready, next);
        }
    }
    VECTOR_FREE(&ready);
    free(unplaced_needs);
    outline->order = order;
    outline->position = position;
}

Outline outline_make(const Graph *graph) {
    Outline outline = {0};
    link_dependants(&outline, graph);
    find_heads(&outline, graph);
    sort_tasks(&outline, graph);
    return outline;
}

void outline_free(Outline *outline) {
    arena_free(&outline->arena);
}
