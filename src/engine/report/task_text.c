#include "report/task_text.h"

#include "base/text.h"
#include "report/step_text.h"
#include "report/verdict_text.h"

enum { LABEL_WIDTH = 5 };

static const struct {
    const char *label;
    Style style;
} endings[STATE_COUNT] = {
    [STATE_PASSED] = {"PASS", STYLE_PASSED},       [STATE_FAILED] = {"FAIL", STYLE_FAILED},
    [STATE_ERRORED] = {"ERROR", STYLE_ERRORED},    [STATE_SKIPPED] = {"SKIP", STYLE_SKIPPED},
    [STATE_CANCELLED] = {"CANCEL", STYLE_SKIPPED},
};

Style task_text_style(State state) {
    return endings[state].style;
}

void task_text_print_step(Printer *printer, const GraphTask *task, uint32_t step) {
    text_write_visible(printer->out, task->name);
    printer_words(printer, " › step ");
    buffer_append_unsigned(printer->out, step + 1);
    if (task->steps[step].name.len) {
        printer_words(printer, " ");
        printer_text(printer, task->steps[step].name);
    }
}

void task_text_print_cause(Printer *printer, const Graph *graph, TaskChange change) {
    static const char *const causes[] = {
        [CAUSE_NEEDS] = "needs ",
        [CAUSE_FAIL_FAST] = "--fail-fast after ",
        [CAUSE_INTERRUPTED] = "interrupted",
        [CAUSE_WHEN] = "when is false in ",
        [CAUSE_NO_RESULT] = "a result was never captured by ",
        [CAUSE_NO_UPSTREAM] = "no upstream task started",
        [CAUSE_NOT_MADE] = "what it removes was not made",
        [CAUSE_SKIP_TAG] = "--skip-tag leaves out ",
        [CAUSE_USER] = "cancelled by hand",
        [CAUSE_RESTART] = "to run again",
        [CAUSE_NOT_RUN] = "not run yet",
        [CAUSE_RECHECKED] = "checked again, nothing sent",
        [CAUSE_UNFINISHED] = "the log ends here",
    };
    printer_words(printer, change.cause ? causes[change.cause] : state_name(change.state));
    if (cause_names_task(change.cause))
        text_write_visible(printer->out, graph->tasks[change.subject].name);
}

static void print_label(Printer *printer, Style style, const char *label) {
    printer_styled(printer, style, label);
    size_t len = strlen(label);
    buffer_append_repeated(printer->out, ' ', len < LABEL_WIDTH ? LABEL_WIDTH - len + 1 : 1);
}

static void print_line(Printer *printer, const Record *record, uint32_t task) {
    const TaskRun *run = &record->runs[task];
    print_label(printer, endings[run->now.state].style, endings[run->now.state].label);
    text_write_visible(printer->out, record->graph->tasks[task].name);
    printer_right_column(printer);
    printer_style(printer, STYLE_ASIDE);
    if (run->now.state == STATE_PASSED && run->now.cause == CAUSE_NONE)
        clock_write_measured(printer->out, run->ended_at - run->started_at);
    else
        task_text_print_cause(printer, record->graph, run->now);
    printer_style(printer, STYLE_PLAIN);
    printer_words(printer, "\n");
}

static void print_skipped_step(Printer *printer, const GraphTask *task, const StepResult *result) {
    print_label(printer, STYLE_SKIPPED, endings[STATE_SKIPPED].label);
    task_text_print_step(printer, task, result->step);
    printer_right_column(printer);
    printer_style(printer, STYLE_ASIDE);
    printer_text(printer, result->error);
    printer_style(printer, STYLE_PLAIN);
    printer_words(printer, "\n");
}

static void print_heading(Printer *printer, const GraphTask *task, const StepResult *result,
                          Slice path) {
    if (result->state == STATE_PASSED)
        print_label(printer, STYLE_ASIDE, "STEP");
    else
        print_label(printer, endings[result->state].style, endings[result->state].label);
    printer_style(printer, STYLE_HEADING);
    if (result->is_when) {
        text_write_visible(printer->out, task->name);
        printer_words(printer, " › when");
    } else {
        task_text_print_step(printer, task, result->step);
    }
    uint32_t line = result->error_line ? result->error_line : task->steps[result->step].line;
    const Verdict *culprit = step_text_culprit(result);
    if (culprit) {
        printer_words(printer, " › ");
        printer_words(printer, verdict_text_kind(culprit->kind));
        printer_words(printer, " #");
        buffer_append_unsigned(printer->out, culprit->number);
        line = culprit->line;
    }
    printer_style(printer, STYLE_PLAIN);
    printer_right_column(printer);
    step_text_print_place(printer, path, line);
    printer_words(printer, "\n\n");
    if (task->row_line) {
        printer_words(printer, "  row     ");
        step_text_print_place(printer, task->row_path, task->row_line);
        printer_words(printer, "\n\n");
    }
}

static void begin_remark(Printer *printer, const GraphTask *task, const StepResult *result) {
    buffer_append_repeated(printer->out, ' ', LABEL_WIDTH + 1);
    task_text_print_step(printer, task, result->step);
    printer_words(printer, ": ");
}

static void print_dropped_cookies(Printer *printer, const GraphTask *task, const TaskRun *run) {
    for (size_t i = 0; i < run->steps.count; i++) {
        const StepResult *result = run->steps.items[i];
        if (!result->dropped_cookies)
            continue;
        begin_remark(printer, task, result);
        printer_words(printer, "the jar is full, and dropped ");
        printer_count(printer, result->dropped_cookies, "old cookie", "old cookies");
        printer_words(printer, "\n");
    }
}

static void print_cuts(Printer *printer, const GraphTask *task, const StepResult *result) {
    begin_remark(printer, task, result);
    printer_count(printer, result->cut_bodies, "body was", "bodies were");
    buffer_format(printer->out, " cut at the %d byte cap\n", TRANSCRIPT_MAX_BODY);
}

void task_text_print(Printer *printer, const Record *record, uint32_t task, bool verbose) {
    const TaskRun *run = &record->runs[task];
    const GraphTask *described = &record->graph->tasks[task];
    Slice path = record->graph->files[described->file].path;
    for (size_t i = 0; i < run->steps.count; i++) {
        const StepResult *result = run->steps.items[i];
        bool at_fault = result->state == STATE_FAILED || result->state == STATE_ERRORED;
        if (at_fault || (verbose && result->state == STATE_PASSED)) {
            print_heading(printer, described, result, path);
            step_text_print(printer, result, path, verbose);
        }
        if (result->state == STATE_SKIPPED)
            print_skipped_step(printer, described, result);
        if (at_fault) {
            print_dropped_cookies(printer, described, run);
            return;
        }
    }
    print_line(printer, record, task);
    print_dropped_cookies(printer, described, run);
    for (size_t i = 0; i < run->steps.count; i++)
        if (run->steps.items[i]->cut_bodies)
            print_cuts(printer, described, run->steps.items[i]);
}
