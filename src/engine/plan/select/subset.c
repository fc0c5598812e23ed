#include "plan/select/subset.h"

void subset_add_needs(const Plan *plan, bool *marks) {
    uint32_t *pending = MEMORY_ARRAY(uint32_t, plan->task_count);
    size_t count = 0;
    for (uint32_t task = 0; task < plan->task_count; task++) {
        if (marks[task])
            pending[count++] = task;
    }
    while (count) {
        const Task *task = &plan->tasks[pending[--count]];
        if (task->is_left_out)
            continue;
        for (const Edge *edge = task->needs; edge < task->needs + task->need_count; edge++) {
            if (!marks[edge->task])
                pending[count++] = edge->task;
            marks[edge->task] = true;
        }
    }
    free(pending);
}

void subset_add_joins(const Plan *plan, bool *marks) {
    for (uint32_t task = 0; task < plan->task_count; task++) {
        if (plan->tasks[task].is_join)
            marks[task] = memchr(marks + task + 1, true, plan->tasks[task].need_count) != NULL;
    }
}

static void move_name(Plan *plan, const Task *task, uint32_t place) {
    TableSlot *name = table_find(&plan->files[task->file].names, task->name);
    if (name)
        name->index = place;
}

void subset_renumber(Plan *plan, Task *task, uint32_t place, const uint32_t *places) {
    move_name(plan, task, place);
    Edge *needs = ARENA_ARRAY(&plan->arena, Edge, task->need_count);
    uint32_t count = 0;
    for (const Edge *need = task->needs; need < task->needs + task->need_count; need++) {
        if (places[need->task] != GRAPH_NO_TASK)
            needs[count++] = (Edge){places[need->task], need->kind, need->results};
    }
    task->needs = needs;
    task->need_count = count;
}

Task *subset_keep(Plan *plan, const bool *marks) {
    uint32_t *places = MEMORY_ARRAY(uint32_t, plan->task_count);
    uint32_t count = 0;
    for (uint32_t task = 0; task < plan->task_count; task++)
        places[task] = marks[task] ? count++ : GRAPH_NO_TASK;
    Task *tasks = ARENA_ARRAY(&plan->arena, Task, count);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        if (places[task] == GRAPH_NO_TASK) {
            move_name(plan, &plan->tasks[task], GRAPH_NO_TASK);
            continue;
        }
        tasks[places[task]] = plan->tasks[task];
        subset_renumber(plan, &tasks[places[task]], places[task], places);
    }
    plan->tasks = tasks;
    plan->task_count = count;
    free(places);
    return tasks;
}

const Task *subset_loosen_joins(const Plan *plan, Arena *arena) {
    Task *tasks = ARENA_COPY_ARRAY(arena, plan->tasks, plan->task_count);
    for (Task *task = tasks; task < tasks + plan->task_count; task++)
        task->need_count = task->is_join ? 0 : task->need_count;
    for (const Task *task = plan->tasks; task < plan->tasks + plan->task_count; task++) {
        for (const Edge *need = task->needs; need < task->needs + task->need_count; need++)
            tasks[need->task].need_count = plan->tasks[need->task].need_count;
    }
    return tasks;
}
