#include "plan/plan.h"

#include "plan/load.h"

bool plan_find_task(const Plan *plan, uint32_t file, Slice name, uint32_t *task) {
    const TableSlot *slot = table_find(&plan->index[file].names, name);
    if (slot)
        *task = (uint32_t)slot->index;
    return slot != NULL;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    for (uint32_t i = 0; i < plan->file_count; i++)
        table_free(&plan->index[i].names);
    Arena arena = plan->arena;
    arena_free(&arena);
}
