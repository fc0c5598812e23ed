#include "run/steering.h"

static void go_on(Conductor *conductor) {
    const Roster *roster = &conductor->roster;
    bool was_halted = conductor->context.gate.is_closed;
    conductor_pause(conductor, false);
    for (uint32_t task = 0; task < roster_plan(roster)->task_count; task++) {
        ActiveTask *active = roster->entries[task].active;
        if (active && active_task_is_stopped(active)) {
            active_task_continue(active);
            was_halted = true;
        }
    }
    if (!was_halted)
        conductor_release(conductor);
}

static void steer_rows(Conductor *conductor, CommandKind kind, uint32_t join) {
    uint32_t count = roster_plan(&conductor->roster)->tasks[join].need_count;
    bool sets = !conductor->roster.entries[join + 1].has_breakpoint;
    for (uint32_t row = join + 1; row <= join + count; row++) {
        if (kind == COMMAND_TOGGLE_BREAKPOINT)
            conductor_set_breakpoint(conductor, row, sets);
        else if (kind == COMMAND_CANCEL)
            conductor_cancel(conductor, row, CAUSE_USER);
    }
}

static void steer_task(Conductor *conductor, CommandKind kind, uint32_t task) {
    const RosterEntry *entry = &conductor->roster.entries[task];
    if (roster_plan(&conductor->roster)->tasks[task].is_join)
        steer_rows(conductor, kind, task);
    else if (kind == COMMAND_TOGGLE_BREAKPOINT)
        conductor_set_breakpoint(conductor, task, !entry->has_breakpoint);
    else if (kind == COMMAND_CANCEL)
        conductor_cancel(conductor, task, CAUSE_USER);
    else if (kind == COMMAND_STEP && entry->active)
        active_task_step(entry->active);
}

void steering_obey(Conductor *conductor, const RunCommand *command) {
    if (command->kind == COMMAND_TOGGLE_PAUSE) {
        conductor_pause(conductor, !conductor->context.gate.is_closed);
    } else if (command->kind == COMMAND_CONTINUE) {
        go_on(conductor);
    } else {
        uint32_t task = roster_find(&conductor->roster, buffer_slice(&command->task));
        if (task != GRAPH_NO_TASK)
            steer_task(conductor, command->kind, task);
    }
}
