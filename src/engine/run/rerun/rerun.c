#include "run/rerun/rerun.h"

#include "plan/select/clean_up.h"
#include "plan/select/selection.h"
#include "run/rerun/rerun_decision.h"
#include "run/schedule/clean_up.h"

static const TaskChange not_run = {.state = STATE_SKIPPED, .cause = CAUSE_NOT_RUN};

static TaskTable make_table(const Dispatcher *dispatcher, Plan *plan) {
    TaskTable table = task_table_make(plan);
    if (dispatcher->options->stays_open)
        task_table_take_fingerprints(&table, dispatcher->context.fingerprint_seed);
    return table;
}

static void greet_new_task(Dispatcher *dispatcher, uint32_t task) {
    const EngineOptions *options = dispatcher->options;
    const Plan *plan = task_table_plan(&dispatcher->table);
    for (size_t i = 0; i < options->breakpoint_count; i++)
        if (selection_has_name(plan, &plan->tasks[task], options->breakpoints[i]))
            dispatcher_set_breakpoint(dispatcher, task, true);
}

void rerun_begin_first(Dispatcher *dispatcher, Plan *plan) {
    TaskTable table = make_table(dispatcher, plan);
    bool browses = dispatcher->options->browses;
    for (uint32_t task = 0; browses && task < plan->task_count; task++)
        table.states[task] = not_run;
    dispatcher_begin(dispatcher, table);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        greet_new_task(dispatcher, task);
        if (browses)
            publisher_task(&dispatcher->context.publisher, task, not_run);
    }
}

Rerun rerun_make(Dispatcher *dispatcher, RunCommand command) {
    Rerun rerun = {
        .is_under_way = true, .kind = command.kind, .next = make_table(dispatcher, command.plan)};
    rerun.successors = task_table_match(&dispatcher->table, &rerun.next);
    rerun.predecessors = task_table_match(&rerun.next, &dispatcher->table);
    rerun.is_named = task_table_find_all(&rerun.next, buffer_slice(&command.task));
    buffer_free(&command.task);
    // The clean-up tasks of the old run go first, while its results are still there.
    if (command_starts_afresh(command.kind))
        dispatcher_wind_down(dispatcher, CAUSE_RESTART);
    return rerun;
}

static void close_rerun(Rerun *rerun) {
    free(rerun->is_named);
    free(rerun->successors);
    free(rerun->predecessors);
    *rerun = (Rerun){0};
}

void rerun_abandon(Rerun *rerun) {
    task_table_free(&rerun->next);
    close_rerun(rerun);
}

// Returns whether there was none. A request whose answer a clean-up needs may finish.
static bool cancel_tasks_in_the_way(const Rerun *rerun, const RerunDecision *decisions,
                                    Dispatcher *dispatcher) {
    bool is_clear = true, *is_awaited = clean_up_find_awaited(&dispatcher->table);
    for (uint32_t old = 0; old < task_table_plan(&dispatcher->table)->task_count; old++) {
        TaskEntry *entry = &dispatcher->table.entries[old];
        uint32_t task = rerun->successors[old];
        if (!entry->active || entry->goes_first ||
            (task != GRAPH_NO_TASK && decisions[task] == RERUN_KEEP))
            continue;
        // A reload sends nothing, so it must stop again.
        if (rerun->kind == COMMAND_RELOAD && task != GRAPH_NO_TASK && !entry->has_breakpoint)
            dispatcher_set_breakpoint(dispatcher, old, true);
        if (!entry->restarts && is_awaited[old])
            active_task_wind_down(entry->active, CAUSE_RESTART);
        else if (!entry->restarts)
            dispatcher_cancel(dispatcher, old, CAUSE_RESTART);
        entry->restarts = true;
        is_clear = false;
    }
    free(is_awaited);
    return is_clear;
}

// Whether the rerun replaces a result of this need, which names something that the need made.
static bool loses_data(const Rerun *rerun, const RerunDecision *decisions, const TaskTable *old,
                       const Task *clean_up, const Edge *need) {
    const Task *tasks = task_table_plan(old)->tasks;
    uint32_t rows = tasks[need->task].is_join ? tasks[need->task].need_count : 0;
    for (uint32_t maker = need->task; need->kind == EDGE_DATA && maker <= need->task + rows;
         maker++) {
        uint32_t next = rerun->successors[maker];
        if ((next == GRAPH_NO_TASK || decisions[next] == RERUN_SEND) &&
            (clean_up->details->undo ||
             (clean_up_writes(&tasks[maker]) && !old->entries[maker].is_cleaned)) &&
            old->generation->results[maker].members.count)
            return true;
    }
    return false;
}

// Starts the clean-up tasks that are still to read such a result, with those that they wait for.
// Returns whether any of them has not ended.
static bool clean_up_first(const Rerun *rerun, const RerunDecision *decisions,
                           Dispatcher *dispatcher) {
    TaskTable *old = &dispatcher->table;
    const Plan *plan = task_table_plan(old);
    Arena arena = {0};
    const uint32_t *by_rank = task_order_make(plan, &arena).by_rank;
    bool *is_awaited = ARENA_ARRAY(&arena, bool, plan->task_count), has_any = false;
    for (uint32_t rank = plan->task_count; rank-- > 0;) {
        uint32_t task = by_rank[rank];
        const Task *planned = &plan->tasks[task];
        bool is_due = planned->always && !state_is_final(old->states[task].state);
        for (uint32_t i = 0; is_due && i < planned->need_count; i++)
            is_awaited[task] |= loses_data(rerun, decisions, old, planned, &planned->needs[i]);
        for (uint32_t i = 0; is_awaited[task] && i < planned->need_count; i++)
            is_awaited[planned->needs[i].task] = true;
        old->entries[task].goes_first = is_due && is_awaited[task];
        if (old->entries[task].goes_first)
            dispatcher_let_go(dispatcher, task);
        has_any |= old->entries[task].goes_first;
    }
    arena_free(&arena);
    return has_any;
}

static bool has_clean_up_left(const Dispatcher *dispatcher) {
    const TaskTable *table = &dispatcher->table;
    for (uint32_t task = 0; task < task_table_plan(table)->task_count; task++)
        if (table->entries[task].goes_first && !state_is_final(table->states[task].state))
            return true;
    return false;
}

static void carry_task(Rerun *rerun, RerunDecision decision, Dispatcher *dispatcher, uint32_t old) {
    TaskTable *from = &dispatcher->table, *to = &rerun->next;
    uint32_t task = rerun->successors[old];
    TaskEntry *entry = &to->entries[task];
    *entry = from->entries[old];
    from->entries[old] = (TaskEntry){0};
    entry->restarts = entry->is_held_back = false;
    entry->rechecks =
        decision == RERUN_RECHECK || (decision == RERUN_KEEP && entry->rechecks &&
                                      entry->ran_as.requests == to->fingerprints[task].requests);
    if (entry->active)
        active_task_context(entry->active)->latest_index = task;
    else if (decision == RERUN_FORGET)
        task_table_forget_run(to, task);
    else if (decision != RERUN_SEND)
        generation_set_results(to->generation, task, &from->generation->results[old]);
    if (decision == RERUN_KEEP)
        to->states[task] = task_change_move(from->states[old], rerun->successors);
    else if (from->states[old].state != STATE_WAITING)
        publisher_rerun(&dispatcher->context.publisher, old);
}

// A join is made anew whenever a row is checked again, so only its rows tell.
static bool sends_anew(const Plan *plan, const RerunDecision *decisions, uint32_t task) {
    const Task *planned = &plan->tasks[task];
    for (uint32_t row = 0; planned->is_join && row < planned->need_count; row++)
        if (decisions[planned->needs[row].task] == RERUN_SEND)
            return true;
    return !planned->is_join && decisions[task] == RERUN_SEND;
}

static void note_newer_needs(TaskTable *table, const RerunDecision *decisions) {
    const Plan *plan = task_table_plan(table);
    bool *is_newer = MEMORY_ARRAY(bool, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        is_newer[task] = sends_anew(plan, decisions, task);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        const Task *planned = &plan->tasks[task];
        TaskEntry *entry = &table->entries[task];
        for (uint32_t i = 0; i < planned->need_count; i++)
            entry->has_newer_needs |= is_newer[planned->needs[i].task];
        entry->rechecks = entry->rechecks && task_table_can_recheck(entry, planned);
    }
    free(is_newer);
}

// A task that is gone may only have been renamed.
static bool loses_breakpoint(const Rerun *rerun, const TaskTable *table) {
    for (uint32_t old = 0; old < task_table_plan(table)->task_count; old++)
        if (rerun->successors[old] == GRAPH_NO_TASK && table->entries[old].has_breakpoint)
            return true;
    return false;
}

// A clean-up that is named with other tasks is held back after a failure, as in a whole run.
static void note_clean_ups(Rerun *rerun, const RerunDecision *decisions, const bool *is_wanted,
                           bool browses) {
    const Plan *plan = task_table_plan(&rerun->next);
    bool names_only_clean_ups = true;
    for (uint32_t task = 0; task < plan->task_count; task++)
        names_only_clean_ups &= !rerun->is_named[task] || clean_up_is_one(plan, &plan->tasks[task]);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        TaskEntry *entry = &rerun->next.entries[task];
        entry->was_asked_for |= rerun->is_named[task] && names_only_clean_ups;
        if (decisions[task] == RERUN_SEND)
            entry->comes_along = browses && rerun->kind != COMMAND_RERUN_ALL && !is_wanted[task];
    }
}

static void move(Rerun *rerun, const RerunDecision *decisions, const bool *is_wanted,
                 Dispatcher *dispatcher) {
    const uint32_t count = task_table_plan(&rerun->next)->task_count;
    for (uint32_t task = 0; task < count; task++) {
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            carry_task(rerun, decisions[task], dispatcher, rerun->predecessors[task]);
        if (decisions[task] == RERUN_FORGET)
            rerun->next.states[task] = not_run;
    }
    note_newer_needs(&rerun->next, decisions);
    note_clean_ups(rerun, decisions, is_wanted, dispatcher->options->browses);
    dispatcher->holds_back &= !command_starts_afresh(rerun->kind);
    bool passes_breakpoint_on = loses_breakpoint(rerun, &dispatcher->table);
    dispatcher_begin(dispatcher, rerun->next);
    for (uint32_t task = 0; task < count; task++) {
        if (decisions[task] == RERUN_FORGET)
            publisher_task(&dispatcher->context.publisher, task, not_run);
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            continue;
        greet_new_task(dispatcher, task);
        if (passes_breakpoint_on)
            dispatcher_set_breakpoint(dispatcher, task, true);
    }
    close_rerun(rerun);
}

bool rerun_advance(Rerun *rerun, Dispatcher *dispatcher) {
    if ((command_starts_afresh(rerun->kind) ||
         (rerun->is_cleaning && has_clean_up_left(dispatcher))) &&
        !scheduler_is_idle(dispatcher->scheduler))
        return false;
    bool *is_wanted = MEMORY_ARRAY(bool, task_table_plan(&rerun->next)->task_count);
    RerunDecision *decisions = rerun_decide(
        &(RerunQuestion){&dispatcher->table, &rerun->next, rerun->successors, rerun->predecessors,
                         rerun->kind, rerun->is_named, dispatcher->options->browses},
        is_wanted);
    rerun->is_cleaning = clean_up_first(rerun, decisions, dispatcher);
    bool is_clear = cancel_tasks_in_the_way(rerun, decisions, dispatcher);
    if (is_clear && !rerun->is_cleaning)
        move(rerun, decisions, is_wanted, dispatcher);
    free(decisions);
    free(is_wanted);
    return !rerun->is_under_way || rerun->is_cleaning;
}
