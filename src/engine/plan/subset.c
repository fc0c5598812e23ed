#include "plan/subset.h"

void subset_add_needs(const Plan *plan, bool *marks) {
    uint32_t *pending = MEMORY_ARRAY(uint32_t, plan->task_count);
    size_t count = 0;
    for (uint32_t task = 0; task < plan->task_count; task++) {
        if (marks[task])
            pending[count++] = task;
    }
    while (count) {
        const Task *task = &plan->tasks[pending[--count]];
        for (const Edge *edge = task->needs; edge < task->needs + task->need_count; edge++) {
            if (!marks[edge->task])
                pending[count++] = edge->task;
            marks[edge->task] = true;
        }
    }
    free(pending);
}

static Task renumbered(Task task, const uint32_t *places, Arena *arena) {
    Edge *needs = ARENA_ARRAY(arena, Edge, task.need_count);
    for (uint32_t i = 0; i < task.need_count; i++) {
        needs[i] = task.needs[i];
        needs[i].task = places[needs[i].task];
    }
    task.needs = needs;
    return task;
}

Task *subset_keep(Plan *plan, const bool *marks) {
    uint32_t *places = MEMORY_ARRAY(uint32_t, plan->task_count);
    uint32_t count = 0;
    for (uint32_t task = 0; task < plan->task_count; task++)
        places[task] = marks[task] ? count++ : GRAPH_NO_TASK;
    Task *tasks = ARENA_ARRAY(&plan->arena, Task, count);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        const Task *old = &plan->tasks[task];
        table_find(&plan->files[old->file].names, old->name)->index = places[task];
        if (marks[task])
            tasks[places[task]] = renumbered(*old, places, &plan->arena);
    }
    plan->tasks = tasks;
    plan->task_count = count;
    free(places);
    return tasks;
}
