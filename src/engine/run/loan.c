#include "run/loan.h"

#include "plan/select/subset.h"

uint32_t loan_prepare(Plan *plan, uint32_t task, TaskTable *table) {
    bool *marks = MEMORY_ARRAY(bool, plan->task_count);
    marks[task] = true;
    subset_add_needs(plan, marks);
    uint32_t place = 0;
    for (uint32_t i = 0; i < task; i++)
        place += marks[i];
    subset_keep(plan, marks);
    free(marks);
    *table = task_table_make(plan);
    for (uint32_t i = 0; i < plan->task_count; i++)
        table->states[i].state = i == place ? STATE_WAITING : STATE_PASSED;
    return place;
}

static bool gives(const TaskTable *table, const Task *task, Edge edge, bool has_passed) {
    const Plan *plan = task_table_plan(table);
    uint32_t giver = 0;
    if (plan_find_jar_source(plan, task, &giver) && giver == edge.task &&
        !table->entries[giver].jar)
        return false;
    if (plan->tasks[edge.task].is_join)
        return has_passed || edge.results.len == 0;
    return generation_has_results(table->generation, edge.task, edge.results);
}

bool loan_take(TaskTable *table, uint32_t task, const TaskTable *lender, LackingTask *lacking,
               Arena *arena) {
    const Plan *plan = task_table_plan(table);
    uint32_t *matches = task_table_match(table, lender);
    for (uint32_t i = 0; i < plan->task_count; i++) {
        // A task that is running writes its results without the lock.
        if (i == task || matches[i] == GRAPH_NO_TASK || lender->entries[matches[i]].active)
            continue;
        const CookieJar *jar = lender->entries[matches[i]].jar;
        table->entries[i].jar = jar ? cookie_jar_copy(jar) : NULL;
        generation_set_results(table->generation, i, &lender->generation->results[matches[i]]);
    }
    const Task *planned = &plan->tasks[task];
    *lacking = (LackingTask){0};
    for (uint32_t i = 0; i < planned->need_count && !lacking->identity.len; i++) {
        uint32_t match = matches[planned->needs[i].task];
        const Task *need = &plan->tasks[planned->needs[i].task];
        if (!gives(table, planned, planned->needs[i],
                   match != GRAPH_NO_TASK && lender->states[match].state == STATE_PASSED))
            *lacking =
                (LackingTask){graph_identity(plan->files[need->file].path, need->name, arena),
                              arena_copy(arena, need->name)};
    }
    free(matches);
    return lacking->identity.len == 0;
}
