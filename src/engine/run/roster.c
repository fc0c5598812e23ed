#include "run/roster.h"

#include "base/table.h"

Roster roster_make(Plan *plan) {
    return (Roster){.generation = generation_new(plan),
                    .states = MEMORY_ARRAY(TaskChange, plan->task_count),
                    .entries = MEMORY_ARRAY(RosterEntry, plan->task_count)};
}

void roster_take_fingerprints(Roster *roster, uint64_t seed) {
    const Plan *plan = roster_plan(roster);
    roster->fingerprints = MEMORY_ARRAY(Fingerprint, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        roster->fingerprints[task] = fingerprint_task(plan, task, seed);
}

void roster_free(Roster *roster) {
    for (uint32_t task = 0; task < roster_plan(roster)->task_count; task++) {
        recording_free(roster->entries[task].recording);
        cookie_jar_free(roster->entries[task].jar);
    }
    generation_release(roster->generation);
    free(roster->states);
    free(roster->entries);
    free(roster->fingerprints);
}

void roster_forget_run(Roster *roster, uint32_t task) {
    RosterEntry *entry = &roster->entries[task];
    results_free(&roster->generation->results[task]);
    recording_free(entry->recording);
    cookie_jar_free(entry->jar);
    entry->recording = NULL;
    entry->jar = NULL;
    entry->rechecks = entry->has_newer_needs = false;
}

static bool checks_read_needs(const Task *task) {
    const NameSet of_needs = NAME_BIT(NAME_TASKS) | NAME_BIT(NAME_ROW);
    for (const Step *step = task->steps; step < task->steps + task->step_count; step++) {
        const Assertions lists[] = {step->asserts, step->until};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t i = 0; i < lists[list].count; i++)
                if (expr_facts(lists[list].items[i].expr)->names & of_needs)
                    return true;
    }
    return false;
}

bool roster_can_recheck(const RosterEntry *entry, const Task *task) {
    return recording_is_whole(entry->recording, task->step_count) &&
           !(entry->has_newer_needs && checks_read_needs(task));
}

CookieJar *roster_make_jar(const Roster *roster, uint32_t task) {
    const Plan *plan = roster_plan(roster);
    const Task *planned = &plan->tasks[task];
    uint32_t giver = 0;
    if (plan_find_jar_giver(plan, planned, &giver) && roster->entries[giver].jar)
        return cookie_jar_copy(roster->entries[giver].jar);
    return planned->cookies ? cookie_jar_new() : NULL;
}

static Slice identity_of(const Plan *plan, uint32_t task, Arena *arena) {
    return graph_identity(plan->files[plan->tasks[task].file].path, plan->tasks[task].name, arena);
}

static Table index_tasks(const Plan *plan) {
    Table tasks = {0};
    for (uint32_t task = 0; task < plan->task_count; task++)
        table_add(&tasks, identity_of(plan, task, &tasks.arena))->index = task;
    return tasks;
}

static uint32_t look_up(const Table *tasks, Slice identity) {
    const TableSlot *match = table_find(tasks, identity);
    return match ? (uint32_t)match->index : GRAPH_NO_TASK;
}

uint32_t roster_find(const Roster *roster, Slice identity) {
    Table tasks = index_tasks(roster_plan(roster));
    uint32_t task = look_up(&tasks, identity);
    table_free(&tasks);
    return task;
}

uint32_t *roster_match(const Roster *from, const Roster *to) {
    const Plan *plan = roster_plan(from);
    Table tasks = index_tasks(roster_plan(to));
    uint32_t *matches = MEMORY_ARRAY(uint32_t, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        uint32_t match = look_up(&tasks, identity_of(plan, task, &tasks.arena));
        // As graph_match has it.
        bool is_same = match != GRAPH_NO_TASK &&
                       roster_plan(to)->tasks[match].is_join == plan->tasks[task].is_join;
        matches[task] = is_same ? match : GRAPH_NO_TASK;
    }
    table_free(&tasks);
    return matches;
}
