#include "tui/debugger.h"

static const struct {
    Action action;
    CommandKind command;
    bool names_task;
} keys[] = {
    {ACTION_RERUN_TASK, COMMAND_RERUN_TASK, true},
    {ACTION_RERUN_UPSTREAM, COMMAND_RERUN_UPSTREAM, true},
    {ACTION_RERUN_FAILED, COMMAND_RERUN_FAILED, false},
    {ACTION_RERUN_ALL, COMMAND_RERUN_ALL, false},
    {ACTION_BREAKPOINT, COMMAND_TOGGLE_BREAKPOINT, true},
    {ACTION_STEP, COMMAND_STEP, true},
    {ACTION_CONTINUE, COMMAND_CONTINUE, false},
    {ACTION_PAUSE, COMMAND_TOGGLE_PAUSE, false},
    {ACTION_CANCEL, COMMAND_CANCEL, true},
};

static void show_stop(Explorer *explorer, uint32_t task) {
    task_list_select(&explorer->scene.tasks, task);
    scene_choose_exchange(&explorer->scene, SIZE_MAX);
    explorer_show(explorer, SCREEN_EXCHANGE);
}

// The selected task if it is stopped, and else the first that is. One must be.
static uint32_t stopped_task(const Scene *scene) {
    const TaskRun *runs = scene->record->runs;
    uint32_t task = scene->tasks.selected.task;
    for (uint32_t at = 0; !runs[task].stop.transcript; at++)
        task = scene->tasks.outline.order[at];
    return task;
}

void debugger_follow_stops(Explorer *explorer) {
    const Record *record = explorer->scene.record;
    if (explorer->stops_shown == record->stop_count || explorer->mode != MODE_BROWSE)
        return;
    explorer->stops_shown = record->stop_count;
    if (record->stopped)
        show_stop(explorer, stopped_task(&explorer->scene));
}

// Why the command would do nothing, or NULL.
static const char *refusal(const Scene *scene, CommandKind command) {
    const Record *record = scene->record;
    const uint32_t *counts = record->totals.tasks;
    const TaskRun *run = &record->runs[scene->tasks.selected.task];
    switch (command) {
    case COMMAND_RERUN_FAILED:
        return counts[STATE_FAILED] + counts[STATE_ERRORED] + counts[STATE_CANCELLED]
                   ? NULL
                   : "No task failed";
    case COMMAND_STEP:
        return run->stop.transcript || (record->is_paused && run->now.state == STATE_RUNNING)
                   ? NULL
                   : "This task is not stopped; b sets a breakpoint, and r runs up to it";
    case COMMAND_CONTINUE:
        return record->is_paused || record->stopped || record->held_back ? NULL
                                                                         : "Nothing is stopped";
    case COMMAND_CANCEL:
        return state_is_final(run->now.state) ? "This task has ended" : NULL;
    default:
        return NULL;
    }
}

static void queue_command(Explorer *explorer, CommandKind command, bool names_task) {
    const Scene *scene = &explorer->scene;
    const Graph *graph = scene->record->graph;
    uint32_t task = scene->tasks.selected.task;
    PendingCommand *pending = &explorer->pending_command;
    *pending = (PendingCommand){.is_pending = true, .command = command};
    if (names_task)
        pending->task = graph_identity(graph->files[graph->tasks[task].file].path,
                                       graph_own_name(graph, task), &pending->arena);
}

bool debugger_prepare(Explorer *explorer, Action action) {
    size_t at = 0;
    while (at < COUNT_OF(keys) && keys[at].action != action)
        at++;
    if (at == COUNT_OF(keys))
        return false;
    Scene *scene = &explorer->scene;
    const char *why_not = refusal(scene, keys[at].command);
    if (!explorer->options->control->send)
        scene_notify(scene, ROLE_ERRORED, "This is a log: nothing can be sent");
    else if (keys[at].names_task && scene->tasks.selected.is_heading)
        scene_notify(scene, ROLE_ERRORED, "Select one of this plan's tasks first");
    else if (why_not && action == ACTION_STEP && scene->record->stopped)
        show_stop(explorer, stopped_task(scene));
    else if (why_not)
        scene_notify(scene, ROLE_MUTED, "%s", why_not);
    else
        queue_command(explorer, keys[at].command, keys[at].names_task);
    return true;
}

static void send(Explorer *explorer, CommandKind command, Slice task) {
    RunControl *control = explorer->options->control;
    Problems problems = {0};
    control->send(control, command, task, &problems);
    if (command_reruns(command))
        load_panel_show(&explorer->load_panel, &problems);
    problems_free(&problems);
}

void debugger_send(Explorer *explorer) {
    PendingCommand *pending = &explorer->pending_command;
    if (pending->is_pending)
        send(explorer, pending->command, pending->task);
    arena_free(&pending->arena);
    *pending = (PendingCommand){0};
}

void debugger_take_save(Explorer *explorer) {
    RunControl *control = explorer->options->control;
    if (control->take_save && control->take_save(control))
        send(explorer, COMMAND_RERUN_CHANGED, SLICE(""));
}
