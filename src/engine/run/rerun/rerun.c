#include "run/rerun/rerun.h"

#include "plan/select/selection.h"
#include "run/rerun/rerun_decision.h"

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
    dispatcher_begin(dispatcher, make_table(dispatcher, plan));
    for (uint32_t task = 0; task < plan->task_count; task++)
        greet_new_task(dispatcher, task);
}

Rerun rerun_make(Dispatcher *dispatcher, RunCommand command) {
    Rerun rerun = {true, command.kind, GRAPH_NO_TASK, .next = make_table(dispatcher, command.plan)};
    rerun.successors = task_table_match(&dispatcher->table, &rerun.next);
    rerun.predecessors = task_table_match(&rerun.next, &dispatcher->table);
    if (command.task.len)
        rerun.task = task_table_find(&rerun.next, buffer_slice(&command.task));
    buffer_free(&command.task);
    // The clean-up tasks of the old run go first, while its results are still there.
    if (command.kind == COMMAND_RERUN_ALL)
        dispatcher_wind_down(dispatcher, CAUSE_RESTART);
    return rerun;
}

static void close_rerun(Rerun *rerun) {
    free(rerun->successors);
    free(rerun->predecessors);
    *rerun = (Rerun){0};
}

void rerun_abandon(Rerun *rerun) {
    task_table_free(&rerun->next);
    close_rerun(rerun);
}

// Returns whether there was none.
static bool cancel_tasks_in_the_way(const Rerun *rerun, const RerunDecision *decisions,
                                    Dispatcher *dispatcher) {
    bool is_clear = true;
    for (uint32_t old = 0; old < task_table_plan(&dispatcher->table)->task_count; old++) {
        TaskEntry *entry = &dispatcher->table.entries[old];
        uint32_t task = rerun->successors[old];
        if (!entry->active || (task != GRAPH_NO_TASK && decisions[task] == RERUN_KEEP))
            continue;
        if (!entry->restarts)
            dispatcher_cancel(dispatcher, old, CAUSE_RESTART);
        entry->restarts = true;
        is_clear = false;
    }
    return is_clear;
}

static TaskChange carried_state(const Rerun *rerun, TaskChange state) {
    if (!cause_names_task(state.cause))
        return state;
    state.subject = rerun->successors[state.subject];
    return state.subject == GRAPH_NO_TASK ? (TaskChange){.state = state.state} : state;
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
    else if (decision != RERUN_SEND)
        generation_set_results(to->generation, task, &from->generation->results[old]);
    if (decision == RERUN_KEEP)
        to->states[task] = carried_state(rerun, from->states[old]);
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

static void move(Rerun *rerun, const RerunDecision *decisions, Dispatcher *dispatcher) {
    const uint32_t count = task_table_plan(&rerun->next)->task_count;
    const TaskChange not_run = {.state = STATE_SKIPPED, .cause = CAUSE_NOT_RUN};
    for (uint32_t task = 0; task < count; task++) {
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            carry_task(rerun, decisions[task], dispatcher, rerun->predecessors[task]);
        else if (decisions[task] == RERUN_KEEP)
            rerun->next.states[task] = not_run;
    }
    note_newer_needs(&rerun->next, decisions);
    if (rerun->task != GRAPH_NO_TASK)
        rerun->next.entries[rerun->task].was_asked_for = true;
    dispatcher->holds_back &= rerun->kind != COMMAND_RERUN_ALL;
    bool passes_breakpoint_on = loses_breakpoint(rerun, &dispatcher->table);
    dispatcher_begin(dispatcher, rerun->next);
    for (uint32_t task = 0; task < count; task++) {
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            continue;
        greet_new_task(dispatcher, task);
        if (passes_breakpoint_on)
            dispatcher_set_breakpoint(dispatcher, task, true);
        if (decisions[task] == RERUN_KEEP)
            publisher_task(&dispatcher->context.publisher, task, not_run);
    }
    close_rerun(rerun);
}

void rerun_advance(Rerun *rerun, Dispatcher *dispatcher) {
    if (rerun->kind == COMMAND_RERUN_ALL && !scheduler_is_idle(dispatcher->scheduler))
        return;
    RerunDecision *decisions =
        rerun_decide(&(RerunQuestion){&dispatcher->table, &rerun->next, rerun->successors,
                                      rerun->predecessors, rerun->kind, rerun->task});
    if (cancel_tasks_in_the_way(rerun, decisions, dispatcher))
        move(rerun, decisions, dispatcher);
    free(decisions);
}
