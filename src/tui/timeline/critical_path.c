#include "tui/timeline/critical_path.h"

#include "tui/task_row.h"

#define NOBODY UINT32_MAX

// Goes back through the record's finished tasks once for the whole path.
typedef struct {
    CriticalPath *path;
    const Record *record;
    size_t finished; // those not yet passed
    Nanos longest_turn;
} Walk;

static uint32_t last_task(const Record *record) {
    uint32_t last = NOBODY;
    if (record->totals.tasks[STATE_RUNNING] == 0)
        return record->finished.count ? record->finished.items[record->finished.count - 1] : last;
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        if (record->runs[task].now.state == STATE_RUNNING &&
            (last == NOBODY || record->runs[task].started_at < record->runs[last].started_at))
            last = task;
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
    for (uint32_t i = 0; i < a->hold_count; i++)
        for (uint32_t j = 0; j < b->hold_count; j++)
            if (a->holds[i] == b->holds[j])
                return a->holds[i];
    return NOBODY;
}

static void count_hold_turn(Walk *walk, uint32_t hold, Nanos turn) {
    CriticalPath *path = walk->path;
    path->has_other_holds |= path->hold_turns > 0 && hold != path->hold;
    path->hold_turns += turn;
    if (turn >= walk->longest_turn) {
        walk->longest_turn = turn;
        path->hold = hold;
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

static uint32_t last_need(const Record *record, uint32_t task) {
    const GraphTask *described = &record->graph->tasks[task];
    uint32_t last = NOBODY;
    for (uint32_t i = 0; i < described->need_count; i++) {
        uint32_t need = described->needs[i].task;
        if (record->graph->tasks[need].is_join)
            need = last_need(record, need);
        if (need != NOBODY && record->runs[need].started_at >= 0 &&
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
    return run->claimed_at > run->ready_at ? gave_hold(walk, task) : last_need(walk->record, task);
}

void critical_path_follow(CriticalPath *path, const Record *record) {
    if (path->version == record->version)
        return;
    critical_path_free(path);
    memset(path, 0, sizeof *path);
    path->is_on = MEMORY_ARRAY(bool, record->graph->task_count);
    path->version = record->version;
    Walk walk = {.path = path, .record = record, .finished = record->finished.count};
    for (uint32_t task = last_task(record); task != NOBODY && !path->is_on[task];
         task = waited_for(&walk, task)) {
        path->is_on[task] = true;
        VECTOR_PUSH(&path->tasks, task);
    }
}

void critical_path_free(CriticalPath *path) {
    free(path->is_on);
    VECTOR_FREE(&path->tasks);
}

static void print_time(Printer *printer, const char *before, Nanos time, const char *after) {
    printer_words(printer, before);
    clock_write_measured(printer->out, time);
    printer_words(printer, after);
}

static Nanos length_so_far(const Scene *scene, uint32_t task) {
    const TaskRun *run = &scene->record->runs[task];
    return task_row_end(scene, run) - run->started_at;
}

static void print_longest(Printer *printer, const Scene *scene, const CriticalPath *path,
                          Track *tracks) {
    uint32_t longest = path->tasks.items[0];
    for (size_t i = 1; i < path->tasks.count; i++)
        if (length_so_far(scene, path->tasks.items[i]) > length_so_far(scene, longest))
            longest = path->tasks.items[i];
    const TaskRun *run = &scene->record->runs[longest];
    track_follow(&tracks[longest], scene, run);
    printer_words(printer, path->tasks.count > 1 ? ". The longest is " : ": ");
    printer_text(printer, scene->record->graph->tasks[longest].name);
    print_time(printer, ", ", length_so_far(scene, longest), ", mostly ");
    printer_words(printer, track_main_words(&tracks[longest], run));
    printer_words(printer, ".");
}

void critical_path_print(Printer *printer, const Scene *scene, const CriticalPath *path,
                         Track *tracks) {
    if (path->tasks.count == 0) {
        printer_words(printer, "No task has started.");
        return;
    }
    bool has_ended = scene->record->ended;
    bool has_reruns = scene->record->runs[path->tasks.items[0]].asked_at > 0;
    print_time(printer, has_ended ? "The run took " : "The run has taken ", scene->now,
               has_reruns ? " with its reruns, and ends with " : " because of ");
    printer_count(printer, path->tasks.count, "task", "tasks in a row");
    buffer_format(printer->out, " (%s critical path)", CRITICAL_PATH_MARK);
    print_longest(printer, scene, path, tracks);
    if (path->hold_turns > 0) {
        print_time(printer, " For ", path->hold_turns,
                   " of the path, a task was queued for the hold ");
        printer_text(printer, scene->record->graph->holds[path->hold]);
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
    for (WaitKind wait = 0; wait < WAIT_COUNT; wait++) {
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
    print_time(printer, "ran ", end - run->started_at, ", ");
    printer_count(printer, run->transcripts.count, "exchange", "exchanges");
}
