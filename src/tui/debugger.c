#include "tui/debugger.h"

#include "check/snapshot_text.h"

#include "report/text_report.h"

static const struct {
    Action action;
    CommandKind command;
    bool names_task;
} keys[] = {
    {ACTION_RERUN_TASK, COMMAND_RERUN_TASK, true},
    {ACTION_RUN_FOLDER, COMMAND_RERUN_TASK, true},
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
    for (uint32_t at = 0; !runs[task].details->stop.transcript; at++)
        task = scene->tasks.outline.order[at];
    return task;
}

void debugger_follow_stops(Explorer *explorer) {
    const Record *record = explorer->scene.record;
    explorer->has_stops = record->stopped > 0;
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
        return run->details->stop.transcript ||
                       (record->is_paused && run->now.state == STATE_RUNNING)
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

static uint32_t count_marks(const Scene *scene) {
    uint32_t count = 0;
    for (uint32_t task = 0; task < scene->record->graph->task_count; task++)
        count += scene_is_marked(scene, task);
    return count;
}

// Whether the selected row is the task, or stands for it and the filter shows it.
static bool is_selected(const TaskList *list, uint32_t task) {
    const GraphTask *tasks = list->record->graph->tasks;
    uint32_t selected = list->selected.task;
    if (!task_list_is_group(list, list->selected))
        return task == selected;
    return !tasks[task].is_join && task_list_shows(list, task) &&
           (list->selected.is_heading ? tasks[task].file == tasks[selected].file
                                      : list->outline.head[task] == selected);
}

static Slice selected_folder(const TaskList *list) {
    const Graph *graph = list->record->graph;
    return file_directory(graph->files[graph->tasks[list->selected.task].file].path);
}

static bool is_in_selected_folder(const TaskList *list, uint32_t task) {
    const Graph *graph = list->record->graph;
    Slice folder = selected_folder(list), path = graph->files[graph->tasks[task].file].path;
    return folder.len == 0 ||
           (slice_starts_with(path, folder) && slice_at(path, folder.len) == '/');
}

static void toggle_marks(Scene *scene) {
    const Record *record = scene->record;
    bool sets = false;
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        sets |= is_selected(&scene->tasks, task) && !scene_is_marked(scene, task);
    while (scene->marks.count < record->id_count)
        VECTOR_PUSH(&scene->marks, false);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        if (is_selected(&scene->tasks, task))
            scene->marks.items[record->runs[task].id] = sets;
    uint32_t count = count_marks(scene);
    if (count)
        scene_notify(scene, ROLE_TEXT, "%u marked: r runs %s, and esc clears the marks", count,
                     count == 1 ? "it" : "them");
}

// Names the tasks that the action runs, and returns how many they are.
static uint32_t name_tasks(Scene *scene, Action action, Buffer *names) {
    const TaskList *list = &scene->tasks;
    const Graph *graph = scene->record->graph;
    bool takes_marks =
        (action == ACTION_RERUN_TASK || action == ACTION_RERUN_UPSTREAM) && count_marks(scene);
    Arena arena = {0};
    uint32_t count = 0;
    for (uint32_t task = 0; task < graph->task_count; task++) {
        bool is_shown = !graph->tasks[task].is_join && task_list_shows(list, task);
        if (!(action == ACTION_RERUN_ALL    ? is_shown
              : action == ACTION_RUN_FOLDER ? is_shown && is_in_selected_folder(list, task)
              : takes_marks                 ? scene_is_marked(scene, task)
                                            : is_selected(list, task)))
            continue;
        buffer_append(names, graph_task_identity(graph, task, &arena));
        buffer_append_byte(names, '\0');
        count++;
    }
    arena_free(&arena);
    if (takes_marks)
        scene->marks.count = 0;
    return count;
}

// The rerun may well end as the run before it did, and leave the screen as it was.
static void explain_skip(Scene *scene) {
    TaskChange now = scene->record->runs[scene->tasks.selected.task].now;
    if (now.state != STATE_SKIPPED || now.cause == CAUSE_NOT_RUN)
        return;
    text_report_print_cause(scene_printer(scene), scene->record->graph, now);
    scene_notify(scene, ROLE_TEXT, "It was skipped (%.*s)%s", SLICE_ARG(scene_printed(scene)),
                 now.cause == CAUSE_NEEDS      ? ", so what has not passed runs first"
                 : now.cause == CAUSE_SKIP_TAG ? ", and stays so"
                                               : "; trying again");
}

static void queue_run(Explorer *explorer, Action action, CommandKind command) {
    Scene *scene = &explorer->scene;
    PendingCommand *pending = &explorer->pending_command;
    bool is_of_one = action != ACTION_RERUN_ALL && action != ACTION_RUN_FOLDER &&
                     !count_marks(scene) &&
                     !task_list_is_group(&scene->tasks, scene->tasks.selected);
    Buffer names = {0};
    uint32_t count = name_tasks(scene, action, &names);
    if (command == COMMAND_RERUN_ALL && count < scene->record->totals.all)
        command = COMMAND_RERUN_TASK;
    *pending = (PendingCommand){.is_pending = count > 0, .command = command};
    pending->task = buffer_finish(&names, &pending->arena);
    if (count == 0)
        scene_notify(scene, ROLE_MUTED, "The filter shows no task to run");
    else if (is_of_one)
        explain_skip(scene);
}

static void queue_command(Explorer *explorer, CommandKind command, bool names_task) {
    const Scene *scene = &explorer->scene;
    PendingCommand *pending = &explorer->pending_command;
    *pending = (PendingCommand){.is_pending = true, .command = command};
    if (names_task)
        pending->task =
            graph_task_identity(scene->record->graph, scene->tasks.selected.task, &pending->arena);
}

// A file never holds a secret, so it takes the record's scrubber even while they are revealed.
static void queue_snapshot(Explorer *explorer) {
    Scene *scene = &explorer->scene;
    const Record *record = scene->record;
    const TaskRun *run = &record->runs[scene->tasks.selected.task];
    const bool has_failed =
        !scene->tasks.selected.is_heading && run->now.state == STATE_FAILED && !run->is_stale;
    const StepResult *result = has_failed ? task_run_last_step(run) : NULL;
    const Verdict *verdict = result ? snapshot_text_offered(result) : NULL;
    if (!verdict) {
        scene_notify(scene, ROLE_MUTED,
                     "No snapshot to update: it must be the task's only failure");
        return;
    }
    const bool watches = explorer->options->control->watches;
    queue_command(explorer, watches ? COMMAND_RERUN_CHANGED : COMMAND_RELOAD, false);
    PendingCommand *pending = &explorer->pending_command;
    Buffer text = {0};
    const char *fault =
        snapshot_text_write(&text, shared_value_hold(result->snapshot, &pending->arena),
                            record->graph->run_id, record->scrubber);
    pending->snapshot = buffer_finish(&text, &pending->arena);
    pending->snapshot_location = arena_copy(&pending->arena, verdict->source);
    pending->is_pending = !fault;
    if (fault)
        scene_notify(scene, ROLE_ERRORED, "Cannot write the snapshot: %s", fault);
}

static size_t find_key(Action action) {
    size_t at = 0;
    while (at < COUNT_OF(keys) && keys[at].action != action)
        at++;
    return at;
}

const char *debugger_rules_out(const Explorer *explorer, Action action) {
    const RunControl *control = explorer->options->control;
    if (!control->send &&
        (find_key(action) < COUNT_OF(keys) || action == ACTION_MARK ||
         action == ACTION_SWITCH_ENV || action == ACTION_SCRATCH || action == ACTION_BLANK_SCRATCH))
        return "This is a log: nothing can be sent";
    if (!control->save_text &&
        (action == ACTION_ASSERT || action == ACTION_CAPTURE || action == ACTION_WRITE))
        return "This is a log, so there is no plan to add to";
    if (!control->save_snapshot && action == ACTION_UPDATE_SNAPSHOT)
        return "This is a log: its snapshots cannot be changed from here";
    if (!control->browses && action == ACTION_SWITCH_ENV)
        return "A run keeps its env; vero explore can switch";
    return NULL;
}

static bool lacks_task_for(const Explorer *explorer, Action action) {
    if (explorer->scene.record->graph->task_count || explorer->screen != SCREEN_GRAPH)
        return false;
    return action == ACTION_EDIT ? explorer->load_panel.file.len == 0
                                 : action != ACTION_BACK && action != ACTION_HELP &&
                                       action != ACTION_QUIT && action != ACTION_THEME &&
                                       action != ACTION_SWITCH_ENV && action != ACTION_SCRATCH &&
                                       action != ACTION_BLANK_SCRATCH && action != ACTION_REVEAL;
}

static void steer(Explorer *explorer, Action action, CommandKind command, bool names_task) {
    Scene *scene = &explorer->scene;
    const char *why_not = refusal(scene, command);
    if (command_reruns(command) && command != COMMAND_RERUN_FAILED)
        queue_run(explorer, action, command);
    else if (names_task && scene->tasks.selected.is_heading)
        scene_notify(scene, ROLE_ERRORED, "Select one of this plan's tasks first");
    else if (why_not && action == ACTION_STEP && scene->record->stopped)
        show_stop(explorer, stopped_task(scene));
    else if (why_not)
        scene_notify(scene, ROLE_MUTED, "%s", why_not);
    else
        queue_command(explorer, command, names_task);
}

bool debugger_prepare(Explorer *explorer, Action action) {
    Scene *scene = &explorer->scene;
    const char *why_not = debugger_rules_out(explorer, action);
    size_t at = find_key(action);
    if (why_not)
        scene_notify(scene, ROLE_ERRORED, "%s", why_not);
    else if (lacks_task_for(explorer, action))
        scene_notify(scene, ROLE_MUTED, "There is no task yet; o opens a request");
    else if (action == ACTION_SWITCH_ENV)
        explorer->env_picker.is_asked_for = true;
    else if (action == ACTION_UPDATE_SNAPSHOT)
        queue_snapshot(explorer);
    else if (action == ACTION_MARK)
        toggle_marks(scene);
    else if (action == ACTION_BACK && explorer->screen == SCREEN_GRAPH && count_marks(scene))
        scene->marks.count = 0;
    else if (at < COUNT_OF(keys))
        steer(explorer, action, keys[at].command, keys[at].names_task);
    else
        return false;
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

static bool save_snapshot(Explorer *explorer, PendingCommand *pending) {
    Error error = {0};
    const Slice location = pending->snapshot_location;
    const bool is_saved = explorer->options->control->save_snapshot(location, pending->snapshot,
                                                                    &pending->arena, &error);
    if (is_saved)
        scene_notify(&explorer->scene, ROLE_PASSED, "Wrote %s%s", location.data,
                     explorer->options->control->watches ? "" : "; r runs the task again");
    else
        scene_notify(&explorer->scene, ROLE_ERRORED, "Cannot write %s: %s", location.data,
                     error.message.data);
    return is_saved;
}

void debugger_send(Explorer *explorer) {
    PendingCommand *pending = &explorer->pending_command;
    if (pending->is_pending && (!pending->snapshot.len || save_snapshot(explorer, pending)))
        send(explorer, pending->command, pending->task);
    arena_free(&pending->arena);
    *pending = (PendingCommand){0};
}

bool debugger_awaits_saves(const Explorer *explorer) {
    const RunControl *control = explorer->options->control;
    return control->take_save && !explorer->is_quitting &&
           (control->watches || control->browses || explorer->has_stops);
}

void debugger_take_save(Explorer *explorer) {
    RunControl *control = explorer->options->control;
    if (debugger_awaits_saves(explorer) && control->take_save(control))
        send(explorer, control->watches ? COMMAND_RERUN_CHANGED : COMMAND_RELOAD, SLICE(""));
}
