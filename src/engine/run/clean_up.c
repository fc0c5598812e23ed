#include "run/clean_up.h"

static bool captures_any(const Step *step, Slice names) {
    while (names.len) {
        Slice name = slice_trim(slice_split(&names, ','));
        for (size_t i = 0; i < step->capture_count; i++)
            if (slice_equal(step->captures[i].name, name))
                return true;
    }
    return false;
}

static void mark(const Roster *roster, uint32_t task, Slice names, bool *awaited) {
    const ActiveTask *active = roster->entries[task].active;
    awaited[task] |= active && captures_any(active_task_planned_step(active), names);
}

static void mark_need(const Roster *roster, const Edge *need, bool *awaited) {
    const Task *task = &roster_plan(roster)->tasks[need->task];
    mark(roster, need->task, need->results, awaited);
    for (uint32_t row = 0; task->is_join && need->results.len && row < task->need_count; row++)
        mark(roster, task->needs[row].task, need->results, awaited);
}

bool *clean_up_find_awaited(const Roster *roster) {
    const Plan *plan = roster_plan(roster);
    bool *awaited = MEMORY_ARRAY(bool, plan->task_count);
    for (uint32_t index = 0; index < plan->task_count; index++) {
        const Task *task = &plan->tasks[index];
        if (!task->always || roster->states[index].state != STATE_WAITING)
            continue;
        for (uint32_t i = 0; i < task->need_count; i++)
            mark_need(roster, &task->needs[i], awaited);
    }
    return awaited;
}
