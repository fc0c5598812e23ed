#include "tui/timeline/critical_path.h"

#include "tui/task_row.h"
#include "tui/timeline/track.h"

#define NOBODY UINT32_MAX

// Goes back through the record's finished tasks once for the whole path.
typedef struct {
    CriticalPath *path;
    const Record *record;
    size_t finished; // those not yet passed
    Nanos longest_turn;
    uint32_t hold;
} Walk;

// Among the tasks that started after `since`, and were asked for by `asked_by`.
static uint32_t last_task(const Record *record, Nanos since, Nanos asked_by) {
    uint32_t last = NOBODY;
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        const TaskRun *run = &record->runs[task];
        if (run->now.state == STATE_RUNNING && run->asked_at <= asked_by &&
            (last == NOBODY || run->started_at < record->runs[last].started_at))
            last = task;
    }
    for (size_t i = record->finished.count; last == NOBODY && i-- > 0;) {
        const TaskRun *run = &record->runs[record->finished.items[i]];
        if (run->started_at > since && run->asked_at <= asked_by)
            last = record->finished.items[i];
    }
    return last;
}

static Nanos length_of(const Record *record, uint32_t task) {
    return record->runs[task].ended_at - record->runs[task].started_at;
}

static uint32_t next_ended_by(Walk *walk, Nanos moment) {
    while (walk->finished > 0) {
        uint32_t task = walk->record->finished.items[--walk->finished];
        if (walk->record->runs[task].ended_at <= moment)
            return task;
    }
    return NOBODY;
}

static uint32_t shared_hold(const GraphTask *a, const GraphTask *b) {
    for (uint32_t i = 0; i < a->details->hold_count; i++)
        for (uint32_t j = 0; j < b->details->hold_count; j++)
            if (a->details->holds[i] == b->details->holds[j])
                return a->details->holds[i];
    return NOBODY;
}

static void count_hold_turn(Walk *walk, uint32_t hold, Nanos turn) {
    CriticalPath *path = walk->path;
    path->has_other_holds |= path->hold_turns > 0 && hold != walk->hold;
    path->hold_turns += turn;
    if (turn >= walk->longest_turn) {
        walk->longest_turn = turn;
        walk->hold = hold;
    }
}

static uint32_t gave_hold(Walk *walk, uint32_t task) {
    const GraphTask *tasks = walk->record->graph->tasks;
    for (;;) {
        uint32_t other = next_ended_by(walk, walk->record->runs[task].claimed_at);
        if (other == NOBODY)
            return NOBODY;
        uint32_t hold = shared_hold(&tasks[task], &tasks[other]);
        if (hold != NOBODY) {
            count_hold_turn(walk, hold, length_of(walk->record, other));
            return other;
        }
    }
}

static uint32_t gave_slot(Walk *walk, uint32_t task) {
    uint32_t other = next_ended_by(walk, walk->record->runs[task].started_at);
    if (other != NOBODY)
        walk->path->slot_turns += length_of(walk->record, other);
    return other;
}

// A need's run in another round is not one that `run` waited for.
static uint32_t last_need(const Record *record, uint32_t task, const TaskRun *run) {
    const GraphTask *described = &record->graph->tasks[task];
    uint32_t last = NOBODY;
    for (uint32_t i = 0; i < described->need_count; i++) {
        uint32_t need = described->needs[i].task;
        if (record->graph->tasks[need].is_join)
            need = last_need(record, need, run);
        if (need != NOBODY && record->runs[need].started_at >= 0 &&
            record->runs[need].ended_at >= run->asked_at &&
            record->runs[need].asked_at <= run->ready_at &&
            (last == NOBODY || record->runs[need].ended_at > record->runs[last].ended_at))
            last = need;
    }
    return last;
}

// A task that did not wait for something has the same time before and after it.
static uint32_t waited_for(Walk *walk, uint32_t task) {
    const TaskRun *run = &walk->record->runs[task];
    if (run->started_at > run->claimed_at)
        return gave_slot(walk, task);
    return run->claimed_at > run->ready_at ? gave_hold(walk, task)
                                           : last_need(walk->record, task, run);
}

static Nanos length_so_far(const Scene *scene, uint32_t task) {
    const TaskRun *run = &scene->record->runs[task];
    return task_row_end(scene, run) - run->started_at;
}

static uint32_t count_started(const Record *record, Nanos since) {
    uint32_t count = 0;
    for (const TaskRun *run = record->runs; run < record->runs + record->graph->task_count; run++)
        count += run->started_at > since;
    return count;
}

static void trace(CriticalPath *path, const Scene *scene, uint32_t last) {
    const Record *record = scene->record;
    Walk walk = {.path = path, .record = record, .finished = record->finished.count};
    path->longest = last;
    path->to = task_row_end(scene, &record->runs[last]);
    for (uint32_t task = last; task != NOBODY && !path->is_on[record->runs[task].id];
         task = waited_for(&walk, task)) {
        const TaskRun *run = &record->runs[task];
        path->is_on[run->id] = path->is_on[record->runs[scene->tasks.outline.head[task]].id] = true;
        VECTOR_PUSH(&path->ids, run->id);
        path->from = run->asked_at;
        if (length_so_far(scene, task) > length_so_far(scene, path->longest))
            path->longest = task;
    }
    buffer_append(&path->longest_name, record->graph->tasks[path->longest].name);
    if (path->hold_turns > 0)
        buffer_append(&path->hold, record->graph->holds[walk.hold]);
}

static void keep(CriticalPath *path, const Scene *scene) {
    const TaskRun *run = &scene->record->runs[path->longest];
    Track track = {0};
    track_follow(&track, scene, run);
    path->longest_words = track_main_words(&track, run);
    path->longest_length = length_so_far(scene, path->longest);
    track_free(&track);
    uint32_t later = count_started(scene->record, path->to);
    path->ran = count_started(scene->record, path->from - 1) - later;
    path->has_reruns = later > 0;
    path->is_kept = true;
}

// An edit may remove a task, and a path through it explains nothing.
static bool is_whole(const CriticalPath *path, const Record *record) {
    size_t count = 0;
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        count +=
            !record->graph->tasks[task].is_join && critical_path_has(path, &record->runs[task]);
    return count >= path->ids.count;
}

void critical_path_follow(Scene *scene) {
    CriticalPath *path = &scene->critical_path;
    const Record *record = scene->record;
    if (path->version == record->version)
        return;
    path->version = record->version;
    path->is_kept = path->is_kept && is_whole(path, record);
    if (path->is_kept) {
        uint32_t later = count_started(record, path->to);
        path->has_reruns |= later > 0;
        if (later == 0 || (later < path->ran && later < count_started(record, -1)))
            return;
    }
    Nanos since = path->is_kept ? path->to : path->since;
    critical_path_free(path);
    *path = (CriticalPath){.is_on = MEMORY_ARRAY(bool, record->id_count),
                           .id_count = record->id_count,
                           .since = since,
                           .version = record->version};
    // A log's reruns come all at once, and the first round is the run there too.
    uint32_t last = since ? NOBODY : last_task(record, -1, 0);
    last = last == NOBODY ? last_task(record, since, NANOS_NEVER) : last;
    if (last == NOBODY)
        return;
    trace(path, scene, last);
    if (record->ended)
        keep(path, scene);
}

void critical_path_free(CriticalPath *path) {
    free(path->is_on);
    VECTOR_FREE(&path->ids);
    buffer_free(&path->longest_name);
    buffer_free(&path->hold);
}

void critical_path_walk(Scene *scene, bool forward) {
    critical_path_follow(scene);
    const CriticalPath *path = &scene->critical_path;
    const Record *record = scene->record;
    int64_t count = (int64_t)path->ids.count, step = forward ? -1 : 1, at = forward ? count : -1;
    for (int64_t i = 0; i < count && !scene->tasks.selected.is_heading; i++)
        at = path->ids.items[i] == record->runs[scene->tasks.selected.task].id ? i : at;
    // An edit may have removed a task since.
    for (at += step; at >= 0 && at < count; at += step) {
        for (uint32_t task = 0; task < record->graph->task_count; task++) {
            if (record->runs[task].id != path->ids.items[at])
                continue;
            task_list_select(&scene->tasks, task);
            scene_notify(scene, ROLE_CRITICAL, "%s Task %d of %d on the critical path",
                         CRITICAL_PATH_MARK, (int)(count - at), (int)count);
            return;
        }
    }
    scene_notify(scene, ROLE_MUTED, "%s",
                 count == 0 ? "No task has started"
                 : forward  ? "The critical path ends here"
                            : "The critical path begins here");
}

static void print_time(Printer *printer, const char *before, Nanos time, const char *after) {
    printer_words(printer, before);
    clock_write_measured(printer->out, time);
    printer_words(printer, after);
}

static void print_longest(Printer *printer, const Scene *scene, Track *tracks) {
    const CriticalPath *path = &scene->critical_path;
    Nanos length = path->longest_length;
    const char *words = path->longest_words;
    if (!path->is_kept) {
        const TaskRun *run = &scene->record->runs[path->longest];
        track_follow(&tracks[path->longest], scene, run);
        length = length_so_far(scene, path->longest);
        words = track_main_words(&tracks[path->longest], run);
    }
    printer_words(printer, path->ids.count > 1 ? ". The longest is " : ": ");
    printer_text(printer, buffer_slice(&path->longest_name));
    print_time(printer, ", ", length, ", mostly ");
    buffer_format(printer->out, "%s.", words);
}

void critical_path_print(Printer *printer, const Scene *scene, Track *tracks) {
    const CriticalPath *path = &scene->critical_path;
    if (path->ids.count == 0) {
        printer_words(printer, "No task has started.");
        return;
    }
    print_time(printer, path->is_kept ? "The run took " : "The run has taken ",
               (path->is_kept ? path->to : scene->now) - path->from,
               path->has_reruns ? ", without its reruns, because of " : " because of ");
    printer_count(printer, path->ids.count, "task", "tasks in a row");
    buffer_format(printer->out, " (%s critical path)", CRITICAL_PATH_MARK);
    print_longest(printer, scene, tracks);
    if (path->hold_turns > 0) {
        print_time(printer, " For ", path->hold_turns,
                   " of the path, a task was queued for the hold ");
        printer_text(printer, buffer_slice(&path->hold));
        printer_words(printer, path->has_other_holds ? " or another." : ".");
    }
    if (path->slot_turns > 0)
        print_time(printer, " For ", path->slot_turns,
                   " of the path, a task was queued for a job slot (--jobs).");
}

void critical_path_print_task(Printer *printer, const Scene *scene, const TaskRun *run) {
    static const char *const reasons[WAIT_COUNT] = {" for tasks", " for a hold", " for a job slot"};
    const Nanos ends[WAIT_COUNT] = {run->ready_at, run->claimed_at, run->started_at};
    Nanos at = run->asked_at, end = task_row_end(scene, run);
    bool has_waited = false;
    for (unsigned wait = 0; wait < WAIT_COUNT && run->now.cause != CAUSE_NOT_RUN; wait++) {
        Nanos until = ends[wait] < 0 ? end : ends[wait];
        bool has_needs = scene->record->graph->tasks[run - scene->record->runs].need_count > 0;
        if (until > at && (wait != WAIT_TASKS || has_needs)) {
            print_time(printer, has_waited ? ", " : "waited ", until - at, reasons[wait]);
            has_waited = true;
        }
        at = until;
    }
    printer_words(printer, has_waited ? "; " : "");
    if (run->started_at < 0) {
        printer_words(printer, state_is_final(run->now.state) ? "never ran" : "not started");
        return;
    }
    if (run->now.stopped)
        print_time(printer, "stopped ", run->now.stopped, ", ");
    print_time(printer, "ran ", task_run_duration(run, end), ", ");
    printer_count(printer, run->details->transcripts.count, "exchange", "exchanges");
}
