#include "record/graph.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/table.h"

#include <stdio.h>

StepNumber graph_step_number(const GraphTask *task, uint32_t step) {
    enum { LONGEST = sizeof ".4294967295" };
    StepNumber number;
    char *start = number.text + sizeof number.text - 1;
    *start = '\0';
    for (uint32_t at = step + 1; at && start - number.text >= LONGEST;
         at = task->steps[at - 1].details->caller) {
        const uint32_t written = task->steps[at - 1].details->number;
        char part[LONGEST];
        const int len = snprintf(part, sizeof part, ".%u", written ? written : at);
        start = memcpy(start - len, part, (size_t)len);
    }
    memmove(number.text, start + 1, strlen(start));
    return number;
}

Slice graph_step_path(const Graph *graph, const GraphTask *task, uint32_t step) {
    return task->steps[step].details->path.len ? task->steps[step].details->path
                                               : graph->files[task->file].path;
}

// The path of a flow's file is seen from the same folder as that of its task's.
Slice graph_step_location(const GraphFile *file, const GraphStep *step, Arena *arena) {
    if (step->details->path.len == 0)
        return arena_copy(arena, file->location);
    Slice folder = slice_ends_with(file->location, file->path)
                       ? slice_take(file->location, file->location.len - file->path.len)
                       : SLICE("");
    return file_join(arena, folder, step->details->path);
}

GraphStep *graph_copy_steps(const GraphTask *task, Arena *arena) {
    GraphStep *steps = ARENA_COPY_ARRAY(arena, task->steps, task->step_count);
    for (GraphStep *step = steps; step < steps + task->step_count; step++) {
        GraphStepDetails *details = ARENA_COPY_ARRAY(arena, step->details, 1);
        step->details = details;
        Slice *texts[] = {&step->name, &details->title, &details->text, &details->flow,
                          &details->path};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            *texts[i] = texts[i]->len ? arena_copy(arena, *texts[i]) : SLICE("");
    }
    return steps;
}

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

Slice graph_task_identity(const Graph *graph, uint32_t task, Arena *arena) {
    return graph_identity(graph->files[graph->tasks[task].file].path, graph_own_name(graph, task),
                          arena);
}

uint32_t *graph_match(const Graph *from, const Graph *to) {
    Table tasks = {0};
    for (uint32_t task = 0; task < to->task_count; task++)
        table_add(&tasks, graph_task_identity(to, task, &tasks.arena))->index = task;
    uint32_t *matches = MEMORY_ARRAY(uint32_t, from->task_count);
    for (uint32_t task = 0; task < from->task_count; task++) {
        const TableSlot *match = table_find(&tasks, graph_task_identity(from, task, &tasks.arena));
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
