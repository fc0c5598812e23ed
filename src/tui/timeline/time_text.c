#include "tui/timeline/time_text.h"

#include "tui/task_row.h"

static void print_time(Printer *printer, const char *before, Nanos time, const char *after) {
    printer_words(printer, before);
    clock_write_measured(printer->out, time);
    printer_words(printer, after);
}

static Nanos length_of(const Scene *scene, uint32_t task) {
    const TaskRun *run = &scene->record->runs[task];
    return task_row_end(scene, run) - run->started_at;
}

static void print_longest(Printer *printer, const Scene *scene, const CriticalPath *path,
                          Track *tracks) {
    uint32_t longest = path->tasks.items[0];
    for (size_t i = 1; i < path->tasks.count; i++)
        if (length_of(scene, path->tasks.items[i]) > length_of(scene, longest))
            longest = path->tasks.items[i];
    const TaskRun *run = &scene->record->runs[longest];
    track_follow(&tracks[longest], scene, run);
    printer_words(printer, path->tasks.count > 1 ? ". The longest is " : ": ");
    printer_text(printer, scene->record->graph->tasks[longest].name);
    print_time(printer, ", ", length_of(scene, longest), ", mostly ");
    printer_words(printer, track_main_words(&tracks[longest], run));
    printer_words(printer, ".");
}

void time_text_print_run(Printer *printer, const Scene *scene, const CriticalPath *path,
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
    buffer_format(printer->out, " (%s critical path)", TIME_TEXT_CRITICAL_MARK);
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

void time_text_print_task(Printer *printer, const Scene *scene, const TaskRun *run) {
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
