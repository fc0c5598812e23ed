#include "run/schedule/task_table.h"

#include "base/table.h"
#include "plan/select/clean_up.h"

TaskTable task_table_make(Plan *plan) {
    return (TaskTable){.generation = generation_new(plan),
                       .states = MEMORY_ARRAY(TaskChange, plan->task_count),
                       .entries = MEMORY_ARRAY(TaskEntry, plan->task_count)};
}

void task_table_take_fingerprints(TaskTable *table, uint64_t seed) {
    const Plan *plan = task_table_plan(table);
    table->fingerprints = MEMORY_ARRAY(Fingerprint, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        table->fingerprints[task] = fingerprint_task(plan, task, seed);
}

void task_table_free(TaskTable *table) {
    for (uint32_t task = 0; task < task_table_plan(table)->task_count; task++) {
        saved_calls_free(table->entries[task].saved);
        cookie_jar_free(table->entries[task].jar);
    }
    generation_release(table->generation);
    free(table->states);
    free(table->entries);
    free(table->fingerprints);
}

void task_table_forget_run(TaskTable *table, uint32_t task) {
    TaskEntry *entry = &table->entries[task];
    results_free(&table->generation->results[task]);
    saved_calls_free(entry->saved);
    cookie_jar_free(entry->jar);
    entry->saved = NULL;
    entry->jar = NULL;
    entry->rechecks = entry->has_newer_needs = entry->is_cleaned = false;
}

// One that reads no data finds it by name, so any need that writes may have made it.
void task_table_note_cleaned(TaskTable *table, uint32_t clean_up) {
    const Task *tasks = task_table_plan(table)->tasks, *task = &tasks[clean_up];
    const Edge *end = task->needs + task->need_count;
    bool reads_data = false;
    for (const Edge *need = task->needs; need < end; need++)
        reads_data |= need->kind == EDGE_DATA;
    for (const Edge *need = task->needs; need < end; need++) {
        if (reads_data ? need->kind != EDGE_DATA : !clean_up_follows(task, need))
            continue;
        uint32_t rows = tasks[need->task].is_join ? tasks[need->task].need_count : 0;
        for (uint32_t maker = need->task; maker <= need->task + rows; maker++)
            table->entries[maker].is_cleaned |=
                task->details->undo || clean_up_writes(&tasks[maker]);
    }
}

static bool checks_read_needs(const Task *task) {
    const NameSet of_needs = NAME_BIT(NAME_TASKS) | NAME_BIT(NAME_ROW);
    for (const Step *step = task->steps; step < task->steps + task->step_count; step++) {
        const Assertions lists[] = {step->asserts, step->details->until};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t i = 0; i < lists[list].count; i++)
                if (expr_facts(lists[list].items[i].expr)->names & of_needs)
                    return true;
    }
    return false;
}

bool task_table_can_recheck(const TaskEntry *entry, const Task *task) {
    return saved_calls_are_whole(entry->saved, task->step_count) &&
           !((entry->has_newer_needs || entry->saved->read_renewed) && checks_read_needs(task));
}

CookieJar *task_table_make_jar(const TaskTable *table, uint32_t task) {
    const Plan *plan = task_table_plan(table);
    const Task *planned = &plan->tasks[task];
    uint32_t giver = 0;
    if (plan_find_jar_source(plan, planned, &giver) && table->entries[giver].jar)
        return cookie_jar_copy(table->entries[giver].jar);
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

uint32_t task_table_find(const TaskTable *table, Slice identity) {
    Table tasks = index_tasks(task_table_plan(table));
    uint32_t task = look_up(&tasks, identity);
    table_free(&tasks);
    return task;
}

bool *task_table_find_all(const TaskTable *table, Slice identities) {
    Table tasks = index_tasks(task_table_plan(table));
    bool *is_named = MEMORY_ARRAY(bool, task_table_plan(table)->task_count);
    while (identities.len) {
        Slice path = slice_split(&identities, '\0'), name = slice_split(&identities, '\0');
        uint32_t task = look_up(&tasks, graph_identity(path, name, &tasks.arena));
        if (task != GRAPH_NO_TASK)
            is_named[task] = true;
    }
    table_free(&tasks);
    return is_named;
}

uint32_t *task_table_match(const TaskTable *from, const TaskTable *to) {
    const Plan *plan = task_table_plan(from);
    Table tasks = index_tasks(task_table_plan(to));
    uint32_t *matches = MEMORY_ARRAY(uint32_t, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        uint32_t match = look_up(&tasks, identity_of(plan, task, &tasks.arena));
        // As graph_match has it.
        bool is_same = match != GRAPH_NO_TASK &&
                       task_table_plan(to)->tasks[match].is_join == plan->tasks[task].is_join;
        matches[task] = is_same ? match : GRAPH_NO_TASK;
    }
    table_free(&tasks);
    return matches;
}
