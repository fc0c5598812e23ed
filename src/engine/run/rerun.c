#include "run/rerun.h"

#include "plan/selection.h"
#include "run/fate.h"

static Roster make_roster(const Conductor *conductor, Plan *plan) {
    Roster roster = roster_make(plan);
    if (conductor->options->stays_open)
        roster_take_fingerprints(&roster, conductor->context.fingerprint_seed);
    return roster;
}

static void greet_new_task(Conductor *conductor, uint32_t task) {
    const EngineOptions *options = conductor->options;
    const Plan *plan = roster_plan(&conductor->roster);
    for (size_t i = 0; i < options->breakpoint_count; i++)
        if (selection_has_name(plan, &plan->tasks[task], options->breakpoints[i]))
            conductor_set_breakpoint(conductor, task, true);
}

void rerun_begin_first(Conductor *conductor, Plan *plan) {
    conductor_begin(conductor, make_roster(conductor, plan));
    for (uint32_t task = 0; task < plan->task_count; task++)
        greet_new_task(conductor, task);
}

Rerun rerun_make(Conductor *conductor, RunCommand command) {
    Rerun rerun = {true, command.kind, GRAPH_NO_TASK, .next = make_roster(conductor, command.plan)};
    rerun.successors = roster_match(&conductor->roster, &rerun.next);
    rerun.predecessors = roster_match(&rerun.next, &conductor->roster);
    if (command.task.len)
        rerun.task = roster_find(&rerun.next, buffer_slice(&command.task));
    buffer_free(&command.task);
    // The clean-up tasks of the old run go first, while its results are still there.
    if (command.kind == COMMAND_RERUN_ALL)
        conductor_wind_down(conductor, CAUSE_RESTART);
    return rerun;
}

static void close_rerun(Rerun *rerun) {
    free(rerun->successors);
    free(rerun->predecessors);
    *rerun = (Rerun){0};
}

void rerun_abandon(Rerun *rerun) {
    roster_free(&rerun->next);
    close_rerun(rerun);
}

// Returns whether there was none.
static bool cancel_tasks_in_the_way(const Rerun *rerun, const Fate *fates, Conductor *conductor) {
    bool is_clear = true;
    for (uint32_t old = 0; old < roster_plan(&conductor->roster)->task_count; old++) {
        RosterEntry *entry = &conductor->roster.entries[old];
        uint32_t task = rerun->successors[old];
        if (!entry->active || (task != GRAPH_NO_TASK && fates[task] == FATE_KEEP))
            continue;
        if (!entry->restarts)
            conductor_cancel(conductor, old, CAUSE_RESTART);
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

static void carry_task(Rerun *rerun, Fate fate, Conductor *conductor, uint32_t old) {
    Roster *from = &conductor->roster, *to = &rerun->next;
    uint32_t task = rerun->successors[old];
    RosterEntry *entry = &to->entries[task];
    *entry = from->entries[old];
    from->entries[old] = (RosterEntry){0};
    entry->restarts = entry->is_held_back = false;
    entry->rechecks =
        fate == FATE_RECHECK || (fate == FATE_KEEP && entry->rechecks &&
                                 entry->ran_as.requests == to->fingerprints[task].requests);
    if (entry->active)
        active_task_context(entry->active)->latest_index = task;
    else if (fate != FATE_RERUN)
        generation_set_results(to->generation, task, &from->generation->results[old]);
    if (fate == FATE_KEEP)
        to->states[task] = carried_state(rerun, from->states[old]);
    else if (from->states[old].state != STATE_WAITING)
        publisher_rerun(&conductor->context.publisher, old);
}

// A join is made anew whenever a row is checked again, so only its rows tell.
static bool sends_anew(const Plan *plan, const Fate *fates, uint32_t task) {
    const Task *planned = &plan->tasks[task];
    for (uint32_t row = 0; planned->is_join && row < planned->need_count; row++)
        if (fates[planned->needs[row].task] == FATE_RERUN)
            return true;
    return !planned->is_join && fates[task] == FATE_RERUN;
}

static void note_newer_needs(Roster *roster, const Fate *fates) {
    const Plan *plan = roster_plan(roster);
    bool *is_newer = MEMORY_ARRAY(bool, plan->task_count);
    for (uint32_t task = 0; task < plan->task_count; task++)
        is_newer[task] = sends_anew(plan, fates, task);
    for (uint32_t task = 0; task < plan->task_count; task++) {
        const Task *planned = &plan->tasks[task];
        RosterEntry *entry = &roster->entries[task];
        for (uint32_t i = 0; i < planned->need_count; i++)
            entry->has_newer_needs |= is_newer[planned->needs[i].task];
        entry->rechecks = entry->rechecks && roster_can_recheck(entry, planned);
    }
    free(is_newer);
}

// A task that is gone may only have been renamed.
static bool loses_breakpoint(const Rerun *rerun, const Roster *roster) {
    for (uint32_t old = 0; old < roster_plan(roster)->task_count; old++)
        if (rerun->successors[old] == GRAPH_NO_TASK && roster->entries[old].has_breakpoint)
            return true;
    return false;
}

static void move(Rerun *rerun, const Fate *fates, Conductor *conductor) {
    const uint32_t count = roster_plan(&rerun->next)->task_count;
    const TaskChange not_run = {.state = STATE_SKIPPED, .cause = CAUSE_NOT_RUN};
    for (uint32_t task = 0; task < count; task++) {
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            carry_task(rerun, fates[task], conductor, rerun->predecessors[task]);
        else if (fates[task] == FATE_KEEP)
            rerun->next.states[task] = not_run;
    }
    note_newer_needs(&rerun->next, fates);
    if (rerun->task != GRAPH_NO_TASK)
        rerun->next.entries[rerun->task].was_asked_for = true;
    conductor->holds_back &= rerun->kind != COMMAND_RERUN_ALL;
    bool passes_breakpoint_on = loses_breakpoint(rerun, &conductor->roster);
    conductor_begin(conductor, rerun->next);
    for (uint32_t task = 0; task < count; task++) {
        if (rerun->predecessors[task] != GRAPH_NO_TASK)
            continue;
        greet_new_task(conductor, task);
        if (passes_breakpoint_on)
            conductor_set_breakpoint(conductor, task, true);
        if (fates[task] == FATE_KEEP)
            publisher_task(&conductor->context.publisher, task, not_run);
    }
    close_rerun(rerun);
}

void rerun_advance(Rerun *rerun, Conductor *conductor) {
    if (rerun->kind == COMMAND_RERUN_ALL && !scheduler_is_idle(conductor->scheduler))
        return;
    Fate *fates = fate_decide(&(FateQuestion){&conductor->roster, &rerun->next, rerun->successors,
                                              rerun->predecessors, rerun->kind, rerun->task});
    if (cancel_tasks_in_the_way(rerun, fates, conductor))
        move(rerun, fates, conductor);
    free(fates);
}
