#include "plan/need_order.h"

#include "plan/ordering.h"

const uint32_t *need_order_make(const Plan *plan, Arena *arena) {
    Nodes *needs = ARENA_ARRAY(arena, Nodes, plan->task_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        needs[index] = (Nodes){ARENA_ARRAY(arena, uint32_t, task->need_count), task->need_count};
        for (uint32_t i = 0; i < task->need_count; i++)
            needs[index].items[i] = task->needs[i].task;
    }
    return ordering_find(needs, plan->task_count, arena).order;
}
