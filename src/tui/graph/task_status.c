#include "tui/graph/task_status.h"

#include "base/text.h"
#include "report/step_text.h"
#include "report/text_report.h"

#define NOBODY UINT32_MAX

enum { MAX_NAMED_NEEDS = 2, MAX_SHORT_VALUE = 32 };

static uint32_t holder_of(Holders *holders, const Record *record, uint32_t hold) {
    const Graph *graph = record->graph;
    if (holders->version == record->version)
        return holders->tasks[hold];
    holders->version = record->version;
    holders->tasks = memory_resize(holders->tasks, graph->hold_count * sizeof *holders->tasks);
    for (uint32_t i = 0; i < graph->hold_count; i++)
        holders->tasks[i] = NOBODY;
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (record->runs[task].claimed_at >= 0 && record->runs[task].ended_at < 0)
            for (uint32_t i = 0; i < graph->tasks[task].details->hold_count; i++)
                holders->tasks[graph->tasks[task].details->holds[i]] = task;
    return holders->tasks[hold];
}

void task_status_free(Holders *holders) {
    free(holders->tasks);
}

void task_status_print_name(Printer *printer, const Scene *scene, uint32_t task, uint32_t other) {
    const GraphTask *tasks = scene->record->graph->tasks;
    printer_text(printer, tasks[task].file == tasks[other].file
                              ? graph_own_name(scene->record->graph, other)
                              : tasks[other].name);
}

void task_status_print_hold(Printer *printer, const Scene *scene, Holders *holders, uint32_t task,
                            uint32_t hold) {
    printer_text(printer, scene->record->graph->holds[hold]);
    uint32_t holder = holder_of(holders, scene->record, hold);
    if (holder == NOBODY || holder == task)
        return;
    printer_words(printer, " (held by ");
    task_status_print_name(printer, scene, task, holder);
    printer_words(printer, ")");
}

static void print_open_needs(Printer *printer, const Scene *scene, uint32_t task) {
    const GraphTask *described = &scene->record->graph->tasks[task];
    uint32_t open = 0;
    for (uint32_t i = 0; i < described->need_count; i++) {
        uint32_t need = described->needs[i].task;
        if (state_is_final(scene->record->runs[need].now.state) || ++open > MAX_NAMED_NEEDS)
            continue;
        printer_words(printer, open == 1 ? "for " : ", ");
        task_status_print_name(printer, scene, task, need);
    }
    if (open > MAX_NAMED_NEEDS)
        buffer_format(printer->out, " and %u more", open - MAX_NAMED_NEEDS);
}

static void print_wait(Printer *printer, const Scene *scene, Holders *holders, uint32_t task) {
    TaskChange now = scene->record->runs[task].now;
    if (now.wait == WAIT_TASKS) {
        print_open_needs(printer, scene, task);
    } else if (now.wait == WAIT_HOLD) {
        printer_words(printer, "for hold ");
        task_status_print_hold(printer, scene, holders, task, now.subject);
    } else {
        printer_words(printer, "for a job slot");
    }
}

static void print_progress(Printer *printer, const Scene *scene, uint32_t task) {
    static const char *const doings[] = {
        [DOING_QUEUED] = "waiting for a request slot",
        [DOING_RENEWAL] = "waiting for a login to be renewed",
        [DOING_CHECK] = "checking",
        [DOING_RETRY_DELAY] = "pausing before a retry",
        [DOING_POLL_DELAY] = "pausing",
    };
    const TaskRun *run = &scene->record->runs[task];
    Progress progress = run->details->progress;
    // The sample may be of a step that has ended since.
    const GraphTask *described = &scene->record->graph->tasks[task];
    uint32_t steps = described->step_count;
    uint32_t step =
        run->details->steps.count < steps ? (uint32_t)run->details->steps.count : steps - 1;
    bool is_sampled = progress.doing != DOING_UNKNOWN && progress.step == step;
    if (steps > 1 || !is_sampled)
        buffer_format(printer->out, "step %s/%s%s", graph_step_number(described, step).text,
                      graph_step_number(described, steps - 1).text, is_sampled ? ", " : "");
    if (!is_sampled)
        return;
    if (progress.mode == STEP_POLL)
        buffer_format(printer->out, "poll %u, ", progress.sent);
    else if (progress.mode != STEP_SINGLE && progress.planned)
        buffer_format(printer->out, "%u/%u sent, ", progress.sent, progress.planned);
    else if (progress.mode != STEP_SINGLE)
        buffer_format(printer->out, "%u sent, ", progress.sent);
    // Only a load is in this state: between two of its requests.
    if (progress.doing == DOING_POLL_DELAY && progress.mode != STEP_POLL) {
        printer_words(printer, "on schedule");
        return;
    }
    bool is_paused = scene->record->is_paused && progress.doing == DOING_QUEUED;
    printer_words(printer, is_paused                         ? "paused"
                           : progress.doing == DOING_REQUEST ? activity_words(progress.activity)
                                                             : doings[progress.doing]);
    if (scene->now - run->details->progress_at >= SECOND)
        buffer_format(printer->out, " %llds",
                      (long long)((scene->now - run->details->progress_at) / SECOND));
}

// Whether the line is just the short value of what the assertion begins with: "status = 500".
static bool is_value_of_subject(const ExplanationLine *line, Slice source) {
    const Slice sign = SLICE(" = ");
    if (line->piece_count != 2 || !slice_ends_with(line->pieces[0].text, sign))
        return false;
    Slice subject = slice_take(line->pieces[0].text, line->pieces[0].text.len - sign.len);
    return line->pieces[1].text.len <= MAX_SHORT_VALUE && slice_starts_with(source, subject) &&
           ascii_is_one_of(slice_at(source, subject.len), " =!<>");
}

// What came is first, since the end may be cut off.
static void print_fault(Printer *printer, const TaskRun *run) {
    const StepResult *result = task_run_last_step(run);
    if (!result)
        return;
    const Verdict *culprit = step_result_first_failure(result);
    if (!culprit || result->error.len) {
        printer_text(printer, result->error);
        return;
    }
    Slice source = slice_trim(culprit->source);
    if (culprit->explanation.line_count && culprit->kind != CHECK_TODO) {
        ExplanationLine line = culprit->explanation.lines[0];
        if (is_value_of_subject(&line, source)) {
            printer_words(printer, "got ");
            line.pieces++;
            line.piece_count--;
        }
        step_text_print_explanation(printer, &line);
        printer_words(printer, source.len ? " for " : "");
    }
    printer_text(printer, source);
}

// Goes up the tasks that were skipped in turn, to the one that did not pass by itself.
static bool print_root_failure(Printer *printer, const Scene *scene, uint32_t task) {
    const TaskRun *runs = scene->record->runs;
    uint32_t root = runs[task].now.subject;
    // Runs of different rounds may point at each other.
    for (uint32_t left = scene->record->graph->task_count;
         left > 0 && runs[root].now.cause == CAUSE_NEEDS; left--)
        root = runs[root].now.subject;
    State state = runs[root].now.state;
    if (!(STATES_AT_FAULT & STATE_BIT(state)) && state != STATE_CANCELLED)
        return false;
    printer_words(printer, "needs ");
    task_status_print_name(printer, scene, task, root);
    buffer_format(printer->out, ", which %s%s", state == STATE_CANCELLED ? "was " : "",
                  state_name(state));
    return true;
}

void task_status_print(Printer *printer, const Scene *scene, Holders *holders, uint32_t task) {
    const TaskRun *run = &scene->record->runs[task];
    if (run->has_breakpoint && !run->details->stop.transcript)
        printer_words(printer, "[breakpoint] ");
    if (run->is_stale)
        printer_words(printer, "[plan changed since] ");
    if (run->is_held_back)
        printer_words(printer, "held back until c, R or quit");
    else if (run->details->stop.transcript)
        buffer_format(
            printer->out, "stopped before step %s",
            graph_step_number(&scene->record->graph->tasks[task], run->details->stop.step).text);
    else if (run->now.state == STATE_WAITING)
        print_wait(printer, scene, holders, task);
    else if (run->now.state == STATE_RUNNING)
        print_progress(printer, scene, task);
    else if (STATES_AT_FAULT & STATE_BIT(run->now.state))
        print_fault(printer, run);
    else if (run->now.cause == CAUSE_NOT_RUN)
        printer_words(printer, scene->record->graph->tasks[task].details->missing_secret.len
                                   ? "lacks a secret"
                                   : "");
    else if (run->now.cause != CAUSE_NONE &&
             (run->now.cause != CAUSE_NEEDS || !print_root_failure(printer, scene, task)))
        text_report_print_cause(printer, scene->record->graph, run->now);
}
