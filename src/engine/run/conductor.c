#include "run/conductor.h"

#include "run/clean_up.h"
#include "run/join.h"
#include "run/recheck.h"
#include "run/ruling.h"

static void publish_debug(Conductor *conductor, uint32_t task, DebugKind kind, bool is_on) {
    publisher_debug(&conductor->context.publisher, task,
                    (DebugChange){.kind = kind, .is_on = is_on});
}

static void publish_graph(Conductor *conductor) {
    const Roster *roster = &conductor->roster;
    conductor->is_in_round = true;
    publisher_plan(&conductor->context.publisher, roster_plan(roster), roster->fingerprints);
    for (uint32_t task = 0; task < roster_plan(roster)->task_count; task++)
        if (roster->entries[task].is_held_back)
            publish_debug(conductor, task, DEBUG_HELD_BACK, true);
}

static void hold_back(Conductor *conductor, uint32_t task, bool is_held_back) {
    RosterEntry *entry = &conductor->roster.entries[task];
    if (entry->is_held_back != is_held_back)
        publish_debug(conductor, task, DEBUG_HELD_BACK, is_held_back);
    entry->is_held_back = is_held_back;
}

static void set_state(Conductor *conductor, uint32_t task, TaskChange change) {
    Roster *roster = &conductor->roster;
    if (roster->fingerprints && roster->states[task].state == STATE_WAITING &&
        change.state != STATE_WAITING)
        roster->entries[task].ran_as = roster->fingerprints[task];
    hold_back(conductor, task, false);
    roster->states[task] = change;
    publisher_task(&conductor->context.publisher, task, change);
}

static void stop(Conductor *conductor, Cause cause, uint32_t subject) {
    if (!conductor->has_stopped)
        scheduler_stop(conductor->scheduler, cause, subject);
    conductor->has_stopped = true;
}

static void finish(Conductor *conductor, uint32_t task, TaskChange end) {
    set_state(conductor, task, end);
    scheduler_finish(conductor->scheduler, task, end);
    if (end.state != STATE_FAILED && end.state != STATE_ERRORED)
        return;
    conductor->holds_back = conductor->options->holds_back;
    if (conductor->options->fail_fast)
        stop(conductor, CAUSE_FAIL_FAST, task);
}

static void start(Conductor *conductor, uint32_t task) {
    Roster *roster = &conductor->roster;
    RosterEntry *entry = &roster->entries[task];
    bool rechecks = entry->rechecks;
    entry->rechecks = entry->was_asked_for = false;
    set_state(conductor, task, (TaskChange){.state = STATE_RUNNING});
    if (rechecks) {
        TaskChange end =
            recheck_task(roster->generation, task, entry->recording, &conductor->context.publisher);
        end.effect = entry->effect;
        finish(conductor, task, end);
        return;
    }
    roster_forget_run(roster, task);
    entry->recording =
        conductor->options->watches ? recording_new(&conductor->context.recorded_bytes) : NULL;
    entry->active = active_task_start(
        &conductor->owner, (TaskContext){.run = &conductor->context,
                                         .generation = roster->generation,
                                         .index = task,
                                         .latest_index = task,
                                         .jar = roster_make_jar(roster, task),
                                         .recording = entry->recording,
                                         .stops = entry->has_breakpoint && !conductor->is_leaving});
}

// Its assertions were changed while it ran. It keeps its job slot and its holds.
static void judge_again(Conductor *conductor, uint32_t task, TaskChange end) {
    Roster *roster = &conductor->roster;
    RosterEntry *entry = &roster->entries[task];
    set_state(conductor, task, end);
    publisher_rerun(&conductor->context.publisher, task);
    publish_graph(conductor);
    roster->states[task] = (TaskChange){.state = STATE_WAITING};
    entry->rechecks = roster_can_recheck(entry, &roster_plan(roster)->tasks[task]);
    start(conductor, task);
}

static void end_task(TaskOwner *owner, const TaskContext *ended, TaskChange end) {
    Conductor *conductor = (Conductor *)owner;
    Roster *roster = &conductor->roster;
    uint32_t task = ended->latest_index;
    roster->entries[task].active = NULL;
    roster->entries[task].jar = ended->jar;
    roster->entries[task].effect = end.effect = ended->effect;
    bool is_outdated = ended->generation != roster->generation;
    if (is_outdated)
        generation_set_results(roster->generation, task, &ended->generation->results[ended->index]);
    if (is_outdated && conductor->options->watches && !conductor->is_winding_down &&
        end.state != STATE_CANCELLED && !roster->entries[task].restarts &&
        roster->entries[task].ran_as.checks != roster->fingerprints[task].checks)
        judge_again(conductor, task, end);
    else
        finish(conductor, task, end);
}

static void refuse(Conductor *conductor, uint32_t task, Ruling ruling) {
    roster_forget_run(&conductor->roster, task);
    if (ruling.fault) {
        set_state(conductor, task, (TaskChange){.state = STATE_RUNNING});
        publisher_step(&conductor->context.publisher, task, ruling.fault);
    }
    finish(conductor, task, ruling.end);
}

static void rule(Conductor *conductor, uint32_t task) {
    const Roster *roster = &conductor->roster;
    const RosterEntry *entry = &roster->entries[task];
    Ruling ruling =
        ruling_make(roster, task, scheduler_upstream_effect(conductor->scheduler, task));
    if (ruling.end.state != STATE_WAITING)
        refuse(conductor, task, ruling);
    else if (roster_plan(roster)->tasks[task].always && conductor->holds_back &&
             !conductor->is_winding_down && !entry->was_asked_for && !entry->rechecks)
        hold_back(conductor, task, true);
    else
        scheduler_admit(conductor->scheduler, task);
}

void conductor_begin(Conductor *conductor, Roster roster) {
    if (conductor->scheduler) {
        scheduler_free(conductor->scheduler);
        roster_free(&conductor->roster);
    }
    conductor->owner.task_ended = end_task;
    conductor->roster = roster;
    conductor->has_stopped = conductor->is_winding_down = false;
    publish_graph(conductor);
    conductor->scheduler =
        scheduler_new(roster_plan(&roster), conductor->context.jobs, roster.states);
}

// Starts a round on the same plan, unless one is going on.
static void reopen(Conductor *conductor) {
    if (!conductor->is_in_round)
        publish_graph(conductor);
}

static void carry_out(Conductor *conductor, Decision decision) {
    if (decision.needs_ruling && roster_plan(&conductor->roster)->tasks[decision.task].is_join)
        finish(conductor, decision.task, join_end(&conductor->roster, decision.task));
    else if (decision.needs_ruling)
        rule(conductor, decision.task);
    else if (decision.change.state == STATE_RUNNING)
        start(conductor, decision.task);
    else
        set_state(conductor, decision.task, decision.change);
}

void conductor_dispatch(Conductor *conductor) {
    do {
        for (Decision decision; scheduler_next(conductor->scheduler, &decision);)
            carry_out(conductor, decision);
    } while (gate_admit_next(&conductor->context.gate));
}

void conductor_end_round(Conductor *conductor, int signal) {
    conductor->is_in_round = false;
    publisher_end(&conductor->context.publisher, signal);
}

void conductor_cancel(Conductor *conductor, uint32_t task, Cause cause) {
    if (conductor->roster.entries[task].active) {
        active_task_cancel(conductor->roster.entries[task].active, cause);
    } else if (scheduler_is_waiting(conductor->scheduler, task)) {
        reopen(conductor);
        finish(conductor, task, (TaskChange){.state = STATE_CANCELLED, .cause = cause});
    }
}

void conductor_release(Conductor *conductor) {
    conductor->holds_back = false;
    for (uint32_t task = 0; task < roster_plan(&conductor->roster)->task_count; task++) {
        if (!conductor->roster.entries[task].is_held_back)
            continue;
        reopen(conductor);
        hold_back(conductor, task, false);
        scheduler_admit(conductor->scheduler, task);
    }
}

void conductor_wind_down(Conductor *conductor, Cause cause) {
    const Roster *roster = &conductor->roster;
    conductor->is_winding_down = true;
    conductor->is_leaving = cause != CAUSE_RESTART;
    conductor_pause(conductor, false);
    if (conductor->is_in_round)
        stop(conductor, cause, 0);
    conductor_release(conductor);
    bool *awaited = clean_up_find_awaited(roster);
    for (uint32_t task = 0; task < roster_plan(roster)->task_count; task++) {
        ActiveTask *active = roster->entries[task].active;
        if (active && roster_plan(roster)->tasks[task].always) {
            if (conductor->is_leaving)
                active_task_continue(active);
        } else if (awaited[task]) {
            active_task_wind_down(active, cause);
        } else if (active) {
            active_task_cancel(active, cause);
        }
    }
    free(awaited);
}

void conductor_pause(Conductor *conductor, bool is_paused) {
    if (conductor->context.gate.is_closed == is_paused)
        return;
    conductor->context.gate.is_closed = is_paused;
    publish_debug(conductor, 0, DEBUG_PAUSED, is_paused);
}

void conductor_set_breakpoint(Conductor *conductor, uint32_t task, bool is_set) {
    RosterEntry *entry = &conductor->roster.entries[task];
    entry->has_breakpoint = is_set;
    publish_debug(conductor, task, DEBUG_BREAKPOINT, is_set);
    if (entry->active)
        active_task_context(entry->active)->stops = is_set;
}
