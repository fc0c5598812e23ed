#include "log/log_soundness.h"

#include "base/memory.h"
#include "base/vector.h"

// Takes away each task that nothing needs, until none is left or only cycles are.
static bool has_cycle(const Graph *graph) {
    uint32_t *dependants = MEMORY_ARRAY(uint32_t, graph->task_count);
    for (const GraphTask *task = graph->tasks; task < graph->tasks + graph->task_count; task++)
        for (uint32_t i = 0; i < task->need_count; i++)
            dependants[task->needs[i].task]++;
    VECTOR(uint32_t) taken = {0};
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (dependants[task] == 0)
            VECTOR_PUSH(&taken, task);
    for (size_t next = 0; next < taken.count; next++) {
        const GraphTask *task = &graph->tasks[taken.items[next]];
        for (uint32_t i = 0; i < task->need_count; i++)
            if (--dependants[task->needs[i].task] == 0)
                VECTOR_PUSH(&taken, task->needs[i].task);
    }
    bool is_cyclic = taken.count < graph->task_count;
    VECTOR_FREE(&taken);
    free(dependants);
    return is_cyclic;
}

static bool needs_no_row(const Graph *graph, const GraphTask *task) {
    for (uint32_t i = 0; i < task->need_count; i++)
        if (graph->tasks[task->needs[i].task].row_line)
            return false;
    return true;
}

static bool has_its_rows(const Graph *graph, uint32_t join) {
    const GraphTask *task = &graph->tasks[join];
    for (uint32_t i = 0; i < task->need_count; i++) {
        const GraphTask *row = &graph->tasks[task->needs[i].task];
        if (row != task + 1 + i || !row->row_line || row->is_join || row->file != task->file ||
            !needs_no_row(graph, row))
            return false;
    }
    return task->need_count > 0;
}

bool log_soundness_check(const Graph *graph) {
    for (uint32_t index = 0; index < graph->task_count; index++) {
        const GraphTask *task = &graph->tasks[index];
        if (task->row_line ||
            !(task->is_join ? has_its_rows(graph, index) : needs_no_row(graph, task)))
            return false;
        index += task->is_join ? task->need_count : 0;
    }
    return !has_cycle(graph);
}
