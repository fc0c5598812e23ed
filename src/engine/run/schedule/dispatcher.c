#include "run/schedule/dispatcher.h"

#include "run/background.h"
#include "run/rerun/recheck.h"
#include "run/schedule/clean_up.h"
#include "run/schedule/run_condition.h"

static void publish_debug(Dispatcher *dispatcher, uint32_t task, DebugKind kind, bool is_on) {
    publisher_debug(&dispatcher->context.publisher, task,
                    (DebugChange){.kind = kind, .is_on = is_on});
}

static void publish_graph(Dispatcher *dispatcher) {
    const TaskTable *table = &dispatcher->table;
    dispatcher->is_in_round = true;
    publisher_plan(&dispatcher->context.publisher, task_table_plan(table), table->fingerprints);
    for (uint32_t task = 0; task < task_table_plan(table)->task_count; task++)
        if (table->entries[task].is_held_back)
            publish_debug(dispatcher, task, DEBUG_HELD_BACK, true);
}

static void hold_back(Dispatcher *dispatcher, uint32_t task, bool is_held_back) {
    TaskEntry *entry = &dispatcher->table.entries[task];
    if (entry->is_held_back != is_held_back)
        publish_debug(dispatcher, task, DEBUG_HELD_BACK, is_held_back);
    entry->is_held_back = is_held_back;
}

static void set_state(Dispatcher *dispatcher, uint32_t task, TaskChange change) {
    TaskTable *table = &dispatcher->table;
    if (table->fingerprints && table->states[task].state == STATE_WAITING &&
        change.state != STATE_WAITING)
        table->entries[task].ran_as = table->fingerprints[task];
    hold_back(dispatcher, task, false);
    table->states[task] = change;
    publisher_task(&dispatcher->context.publisher, task, change);
}

static void stop(Dispatcher *dispatcher, Cause cause, uint32_t subject) {
    if (!dispatcher->has_stopped)
        scheduler_stop(dispatcher->scheduler, cause, subject);
    dispatcher->has_stopped = true;
}

static void note_failure(Dispatcher *dispatcher, uint32_t task) {
    dispatcher->holds_back = dispatcher->options->holds_back;
    if (dispatcher->options->fail_fast)
        stop(dispatcher, CAUSE_FAIL_FAST, task);
}

static void finish(Dispatcher *dispatcher, uint32_t task, TaskChange end) {
    set_state(dispatcher, task, end);
    scheduler_finish(dispatcher->scheduler, task, end);
    if (dispatcher->options->stays_open && end.state == STATE_PASSED && end.cause == CAUSE_NONE &&
        task_table_plan(&dispatcher->table)->tasks[task].always)
        task_table_note_cleaned(&dispatcher->table, task);
    if (end.state == STATE_FAILED || end.state == STATE_ERRORED)
        note_failure(dispatcher, task);
}

void dispatcher_reopen_task(Dispatcher *dispatcher, uint32_t task) {
    publisher_rerun(&dispatcher->context.publisher, task);
    publish_graph(dispatcher);
    publisher_task(&dispatcher->context.publisher, task, (TaskChange){.state = STATE_RUNNING});
}

void dispatcher_overturn_task(Dispatcher *dispatcher, uint32_t task) {
    TaskChange end = dispatcher->table.states[task];
    end.state = STATE_ERRORED;
    end.cause = CAUSE_NONE;
    set_state(dispatcher, task, end);
    note_failure(dispatcher, task);
}

static void start(Dispatcher *dispatcher, uint32_t task) {
    TaskTable *table = &dispatcher->table;
    TaskEntry *entry = &table->entries[task];
    bool rechecks = entry->rechecks;
    entry->rechecks = entry->was_asked_for = false;
    set_state(dispatcher, task, (TaskChange){.state = STATE_RUNNING});
    if (rechecks) {
        TaskChange end =
            recheck_task(table->generation, task, entry->saved, &dispatcher->context.publisher);
        end.effect = entry->effect;
        finish(dispatcher, task, end);
        return;
    }
    task_table_forget_run(table, task);
    background_stop_of_task(&dispatcher->context, task);
    entry->saved =
        dispatcher->options->watches ? saved_calls_new(&dispatcher->context.saved_bytes) : NULL;
    entry->active =
        active_task_start(&dispatcher->owner,
                          (TaskContext){.run = &dispatcher->context,
                                        .generation = table->generation,
                                        .index = task,
                                        .latest_index = task,
                                        .jar = task_table_make_jar(table, task),
                                        .saved = entry->saved,
                                        .stops = entry->has_breakpoint && !dispatcher->is_leaving});
}

// Its assertions were changed while it ran. It keeps its job slot and its holds.
static void judge_again(Dispatcher *dispatcher, uint32_t task, TaskChange end) {
    TaskTable *table = &dispatcher->table;
    TaskEntry *entry = &table->entries[task];
    set_state(dispatcher, task, end);
    publisher_rerun(&dispatcher->context.publisher, task);
    publish_graph(dispatcher);
    table->states[task] = (TaskChange){.state = STATE_WAITING};
    entry->rechecks = task_table_can_recheck(entry, &task_table_plan(table)->tasks[task]);
    start(dispatcher, task);
}

static void end_task(TaskOwner *owner, const TaskContext *ended, TaskChange end) {
    Dispatcher *dispatcher = (Dispatcher *)owner;
    TaskTable *table = &dispatcher->table;
    uint32_t task = ended->latest_index;
    table->entries[task].active = NULL;
    table->entries[task].jar = ended->jar;
    table->entries[task].effect = end.effect = ended->effect;
    end.stopped = ended->stopped;
    bool is_outdated = ended->generation != table->generation;
    if (is_outdated)
        generation_set_results(table->generation, task, &ended->generation->results[ended->index]);
    if (is_outdated && dispatcher->options->watches && !dispatcher->is_winding_down &&
        end.state != STATE_CANCELLED && !table->entries[task].restarts &&
        table->entries[task].ran_as.checks != table->fingerprints[task].checks)
        judge_again(dispatcher, task, end);
    else
        finish(dispatcher, task, end);
}

static void refuse(Dispatcher *dispatcher, uint32_t task, RunCondition condition) {
    task_table_forget_run(&dispatcher->table, task);
    if (condition.fault) {
        set_state(dispatcher, task, (TaskChange){.state = STATE_RUNNING});
        publisher_step(&dispatcher->context.publisher, task, condition.fault);
    }
    finish(dispatcher, task, condition.end);
}

static void decide_on_task(Dispatcher *dispatcher, uint32_t task) {
    const TaskTable *table = &dispatcher->table;
    const TaskEntry *entry = &table->entries[task];
    RunCondition condition =
        run_condition_evaluate(table, task, scheduler_upstream_effect(dispatcher->scheduler, task));
    if (condition.end.state != STATE_WAITING)
        refuse(dispatcher, task, condition);
    else if (task_table_plan(table)->tasks[task].always &&
             (dispatcher->holds_back || entry->comes_along) && !dispatcher->is_winding_down &&
             !entry->was_asked_for && !entry->rechecks)
        hold_back(dispatcher, task, true);
    else
        scheduler_admit(dispatcher->scheduler, task);
}

void dispatcher_begin(Dispatcher *dispatcher, TaskTable table) {
    if (dispatcher->scheduler) {
        scheduler_free(dispatcher->scheduler);
        task_table_free(&dispatcher->table);
    }
    dispatcher->owner.task_ended = end_task;
    dispatcher->table = table;
    background_follow_table(dispatcher);
    dispatcher->has_stopped = dispatcher->is_winding_down = false;
    publish_graph(dispatcher);
    dispatcher->scheduler =
        scheduler_new(task_table_plan(&table), dispatcher->context.jobs, table.states);
}

// Starts a round on the same plan, unless one is going on.
static void reopen(Dispatcher *dispatcher) {
    if (!dispatcher->is_in_round)
        publish_graph(dispatcher);
}

static void carry_out(Dispatcher *dispatcher, Decision decision) {
    if (decision.needs_condition &&
        task_table_plan(&dispatcher->table)->tasks[decision.task].is_join)
        finish(dispatcher, decision.task, run_condition_of_join(&dispatcher->table, decision.task));
    else if (decision.needs_condition)
        decide_on_task(dispatcher, decision.task);
    else if (decision.change.state == STATE_RUNNING)
        start(dispatcher, decision.task);
    else
        set_state(dispatcher, decision.task, decision.change);
}

void dispatcher_dispatch(Dispatcher *dispatcher) {
    do {
        for (Decision decision; scheduler_next(dispatcher->scheduler, &decision);)
            carry_out(dispatcher, decision);
    } while (slots_admit_next(&dispatcher->context.slots));
}

void dispatcher_end_round(Dispatcher *dispatcher, int signal) {
    const TaskTable *table = &dispatcher->table;
    const Logins *logins = &dispatcher->context.logins;
    // A rerun or a scratch request must not use a session that a clean-up has ended.
    for (uint32_t task = 0; logins->all.count && task < task_table_plan(table)->task_count; task++)
        if (table->entries[task].is_cleaned)
            logins_expire(logins, task_table_plan(table), task);
    dispatcher->is_in_round = false;
    publisher_end(&dispatcher->context.publisher, signal);
}

void dispatcher_cancel(Dispatcher *dispatcher, uint32_t task, Cause cause) {
    if (dispatcher->table.entries[task].active) {
        active_task_cancel(dispatcher->table.entries[task].active, cause);
    } else if (scheduler_is_waiting(dispatcher->scheduler, task)) {
        reopen(dispatcher);
        finish(dispatcher, task, (TaskChange){.state = STATE_CANCELLED, .cause = cause});
    }
}

static void admit_if_held_back(Dispatcher *dispatcher, uint32_t task) {
    if (!dispatcher->table.entries[task].is_held_back)
        return;
    reopen(dispatcher);
    hold_back(dispatcher, task, false);
    scheduler_admit(dispatcher->scheduler, task);
}

void dispatcher_let_go(Dispatcher *dispatcher, uint32_t task) {
    dispatcher->table.entries[task].was_asked_for =
        scheduler_is_waiting(dispatcher->scheduler, task);
    admit_if_held_back(dispatcher, task);
}

static void release_held_back(Dispatcher *dispatcher) {
    dispatcher->holds_back = false;
    for (uint32_t task = 0; task < task_table_plan(&dispatcher->table)->task_count; task++) {
        dispatcher->table.entries[task].comes_along = false;
        admit_if_held_back(dispatcher, task);
    }
}

static void set_paused(Dispatcher *dispatcher, bool is_paused) {
    if (dispatcher->context.slots.is_closed == is_paused)
        return;
    dispatcher->context.slots.is_closed = is_paused;
    publish_debug(dispatcher, 0, DEBUG_PAUSED, is_paused);
}

void dispatcher_wind_down(Dispatcher *dispatcher, Cause cause) {
    const TaskTable *table = &dispatcher->table;
    dispatcher->is_winding_down = true;
    dispatcher->is_leaving = cause != CAUSE_RESTART;
    set_paused(dispatcher, false);
    if (dispatcher->is_in_round)
        stop(dispatcher, cause, 0);
    release_held_back(dispatcher);
    bool *awaited = clean_up_find_awaited(table);
    for (uint32_t task = 0; task < task_table_plan(table)->task_count; task++) {
        ActiveTask *active = table->entries[task].active;
        if (active && task_table_plan(table)->tasks[task].always) {
            if (dispatcher->is_leaving)
                active_task_continue(active);
        } else if (awaited[task]) {
            active_task_wind_down(active, cause);
        } else if (active) {
            active_task_cancel(active, cause);
        }
    }
    free(awaited);
}

void dispatcher_set_breakpoint(Dispatcher *dispatcher, uint32_t task, bool is_set) {
    TaskEntry *entry = &dispatcher->table.entries[task];
    entry->has_breakpoint = is_set;
    publish_debug(dispatcher, task, DEBUG_BREAKPOINT, is_set);
    if (entry->active)
        active_task_context(entry->active)->stops = is_set;
}

static void go_on(Dispatcher *dispatcher) {
    const TaskTable *table = &dispatcher->table;
    bool was_halted = dispatcher->context.slots.is_closed;
    set_paused(dispatcher, false);
    for (uint32_t task = 0; task < task_table_plan(table)->task_count; task++) {
        ActiveTask *active = table->entries[task].active;
        if (active && active_task_is_stopped(active)) {
            active_task_continue(active);
            was_halted = true;
        }
    }
    if (!was_halted)
        release_held_back(dispatcher);
}

static void steer_rows(Dispatcher *dispatcher, CommandKind kind, uint32_t join) {
    uint32_t count = task_table_plan(&dispatcher->table)->tasks[join].need_count;
    bool sets = !dispatcher->table.entries[join + 1].has_breakpoint;
    for (uint32_t row = join + 1; row <= join + count; row++) {
        if (kind == COMMAND_TOGGLE_BREAKPOINT)
            dispatcher_set_breakpoint(dispatcher, row, sets);
        else if (kind == COMMAND_CANCEL)
            dispatcher_cancel(dispatcher, row, CAUSE_USER);
    }
}

static void steer_task(Dispatcher *dispatcher, CommandKind kind, uint32_t task) {
    const TaskEntry *entry = &dispatcher->table.entries[task];
    if (task_table_plan(&dispatcher->table)->tasks[task].is_join)
        steer_rows(dispatcher, kind, task);
    else if (kind == COMMAND_TOGGLE_BREAKPOINT)
        dispatcher_set_breakpoint(dispatcher, task, !entry->has_breakpoint);
    else if (kind == COMMAND_CANCEL)
        dispatcher_cancel(dispatcher, task, CAUSE_USER);
    else if (kind == COMMAND_STEP && entry->active)
        active_task_step(entry->active);
}

void dispatcher_obey(Dispatcher *dispatcher, const RunCommand *command) {
    if (command->kind == COMMAND_TOGGLE_PAUSE) {
        set_paused(dispatcher, !dispatcher->context.slots.is_closed);
    } else if (command->kind == COMMAND_CONTINUE) {
        go_on(dispatcher);
    } else {
        uint32_t task = task_table_find(&dispatcher->table, buffer_slice(&command->task));
        if (task != GRAPH_NO_TASK)
            steer_task(dispatcher, command->kind, task);
    }
}
