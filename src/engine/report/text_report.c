#include "report/text_report.h"

#include "base/text.h"
#include "record/coverage.h"
#include "report/step_text.h"

enum { LABEL_WIDTH = 5 };

static const struct {
    const char *label;
    Style style;
} endings[STATE_COUNT] = {
    [STATE_PASSED] = {"PASS", STYLE_PASSED},       [STATE_FAILED] = {"FAIL", STYLE_FAILED},
    [STATE_ERRORED] = {"ERROR", STYLE_ERRORED},    [STATE_SKIPPED] = {"SKIP", STYLE_SKIPPED},
    [STATE_CANCELLED] = {"CANCEL", STYLE_SKIPPED},
};

void text_report_print_step(Printer *printer, const GraphTask *task, uint32_t step) {
    text_write_visible(printer->out, task->name);
    printer_words(printer, " › step ");
    printer_words(printer, graph_step_number(task, step).text);
    const Slice name =
        task->steps[step].name.len ? task->steps[step].name : task->steps[step].details->flow;
    if (name.len) {
        printer_words(printer, " ");
        printer_text(printer, name);
    }
}

void text_report_print_cause(Printer *printer, const Graph *graph, TaskChange change) {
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
        clock_write_measured(printer->out, task_run_duration(run, 0));
    else
        text_report_print_cause(printer, record->graph, run->now);
    printer_style(printer, STYLE_PLAIN);
    printer_words(printer, "\n");
}

static void print_skipped_step(Printer *printer, const GraphTask *task, const StepResult *result) {
    print_label(printer, STYLE_SKIPPED, endings[STATE_SKIPPED].label);
    text_report_print_step(printer, task, result->step);
    printer_right_column(printer);
    printer_style(printer, STYLE_ASIDE);
    printer_text(printer, result->error);
    printer_style(printer, STYLE_PLAIN);
    printer_words(printer, "\n");
}

// From the innermost outwards.
static void print_calls(Printer *printer, const Graph *graph, const GraphTask *task,
                        uint32_t step) {
    for (uint32_t at = task->steps[step].details->caller; at;
         at = task->steps[at - 1].details->caller) {
        printer_words(printer, "  call    ");
        text_write_visible(printer->out, task->steps[at - 1].details->flow);
        printer_words(printer, " at ");
        step_text_print_place(printer, graph_step_path(graph, task, at - 1),
                              task->steps[at - 1].line);
        printer_words(printer, task->steps[at - 1].details->caller ? "\n" : "\n\n");
    }
}

static void print_heading(Printer *printer, const Graph *graph, const GraphTask *task,
                          const StepResult *result, Slice path) {
    if (result->state == STATE_PASSED)
        print_label(printer, STYLE_ASIDE, "STEP");
    else
        print_label(printer, endings[result->state].style, endings[result->state].label);
    printer_style(printer, STYLE_HEADING);
    if (result->is_when) {
        text_write_visible(printer->out, task->name);
        printer_words(printer, " › when");
    } else {
        text_report_print_step(printer, task, result->step);
    }

    const Verdict *failed = step_result_first_failure(result);
    if (failed) {
        printer_words(printer, " › ");
        printer_words(printer, step_text_check_name(failed->kind));
        printer_words(printer, " #");
        buffer_append_unsigned(printer->out, failed->number);
    }
    printer_style(printer, STYLE_PLAIN);
    printer_right_column(printer);
    step_text_print_place(printer, path, step_result_line(result, task->steps[result->step].line));
    printer_words(printer, "\n\n");
    if (!result->is_when)
        print_calls(printer, graph, task, result->step);
    if (task->row_line) {
        printer_words(printer, "  row     ");
        step_text_print_place(printer, task->details->row_path, task->row_line);
        printer_words(printer, "\n\n");
    }
}

static void begin_remark(Printer *printer, const GraphTask *task, const StepResult *result) {
    buffer_append_repeated(printer->out, ' ', LABEL_WIDTH + 1);
    text_report_print_step(printer, task, result->step);
    printer_words(printer, ": ");
}

static void print_dropped_cookies(Printer *printer, const GraphTask *task, const TaskRun *run) {
    for (size_t i = 0; i < run->details->steps.count; i++) {
        const StepResult *result = run->details->steps.items[i];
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
    buffer_format(printer->out, " cut at the %u byte cap\n", result->body_cap);
}

// Of each step with `for`, up to that one.
static void print_loads(Printer *printer, const GraphTask *task, const TaskRun *run, size_t end) {
    for (size_t i = 0; i < end; i++) {
        if (!figures_are_of_load(run->details->steps.items[i]->figures))
            continue;
        begin_remark(printer, task, run->details->steps.items[i]);
        step_text_print_figures(printer, run->details->steps.items[i]);
        printer_words(printer, "\n");
    }
}

void text_report_print_task(Printer *printer, const Record *record, uint32_t task, bool verbose) {
    const TaskRun *run = &record->runs[task];
    const GraphTask *described = &record->graph->tasks[task];
    for (size_t i = 0; i < run->details->steps.count; i++) {
        const StepResult *result = run->details->steps.items[i];
        const Slice path = result->is_when
                               ? record->graph->files[described->file].path
                               : graph_step_path(record->graph, described, result->step);
        bool at_fault = result->state == STATE_FAILED || result->state == STATE_ERRORED;
        if (at_fault || (verbose && result->state == STATE_PASSED)) {
            print_heading(printer, record->graph, described, result, path);
            step_text_print(printer, result, path, verbose);
        }
        // The steps of a flow that was not entered have no reason of their own.
        if (result->state == STATE_SKIPPED && result->error.len)
            print_skipped_step(printer, described, result);
        if (at_fault) {
            print_loads(printer, described, run, i);
            print_dropped_cookies(printer, described, run);
            return;
        }
    }
    print_line(printer, record, task);
    print_loads(printer, described, run, run->details->steps.count);
    print_dropped_cookies(printer, described, run);
    for (size_t i = 0; i < run->details->steps.count; i++)
        if (run->details->steps.items[i]->cut_bodies)
            print_cuts(printer, described, run->details->steps.items[i]);
}

// Enough to see what is wrong with the paths, where nothing matched.
enum { UNMATCHED_EXAMPLES = 3 };

static void print_share(Printer *printer, size_t tested, size_t all, const char *one,
                        const char *many) {
    buffer_append_unsigned(printer->out, tested);
    printer_words(printer, " of ");
    printer_count(printer, all, one, many);
}

static void print_counts(Printer *printer, const Coverage *coverage) {
    printer_styled(printer, STYLE_HEADING, "coverage");
    printer_words(printer, "  ");
    print_share(printer, coverage->tested_operations, coverage->operations.count, "operation",
                "operations");
    printer_words(printer, "; ");
    print_share(printer, coverage->tested_responses, coverage->responses, "response", "responses");
    if (coverage->unmatched_requests) {
        printer_words(printer, "; ");
        printer_count(printer, coverage->unmatched_requests, "request", "requests");
        printer_words(printer, " matched no operation");
    }
    printer_words(printer, "\n");
}

static void print_unmatched(Printer *printer, const Coverage *coverage, size_t limit) {
    uint64_t rest = coverage->unmatched_requests;
    for (size_t i = 0; i < coverage->unmatched.count && i < limit; i++) {
        UnmatchedRequest request = coverage->unmatched.items[i];
        printer_words(printer, "unmatched ");
        text_write_visible(printer->out, request.name);
        if (request.requests > 1)
            buffer_format(printer->out, " (%llu requests)", (unsigned long long)request.requests);
        printer_words(printer, "\n");
        rest -= request.requests;
    }
    if (rest)
        buffer_format(printer->out, "unmatched … and %llu more\n", (unsigned long long)rest);
}

static bool is_tested_fully(const CoveredOperation *operation) {
    for (uint32_t i = 0; i < operation->outline->response_count; i++)
        if (operation->responses[i] == 0)
            return false;
    return operation->requests > 0;
}

static void print_untested(Printer *printer, const CoveredOperation *operation, bool names_file) {
    printer_words(printer, "untested  ");
    text_write_visible(printer->out, operation->outline->name);
    for (uint32_t i = 0, listed = 0; i < operation->outline->response_count; i++) {
        if (operation->responses[i])
            continue;
        printer_words(printer, listed++ ? ", " : " ");
        text_write_visible(printer->out, operation->outline->responses[i]);
    }
    if (names_file) {
        printer_words(printer, " in ");
        text_write_visible(printer->out, operation->contract->path);
    }
    printer_words(printer, operation->requests ? "\n" : " (never called)\n");
}

static void print_drift(Printer *printer, const Record *record, uint32_t contract) {
    const ContractOutline *outline = &record->graph->contracts.items[contract];
    Drift drift = coverage_drift(record, contract);
    if (drift.met) {
        printer_words(printer, "known     ");
        printer_count(printer, drift.met, "deviation", "deviations");
        printer_words(printer, " from ");
        text_write_visible(printer->out, outline->path);
        printer_words(printer, "\n");
    }
    for (size_t i = 0; i < drift.gone.count; i++) {
        printer_words(printer, "gone      ");
        text_write_visible(printer->out, drift.gone.items[i]);
        printer_words(printer, "\n");
    }
    drift_free(&drift);
}

// With `lists`, also each request that matched nothing and each response that went untested.
static void print_coverage(Printer *printer, const Record *record, bool lists) {
    if (record->graph->contracts.count == 0)
        return;
    Coverage coverage = coverage_measure(record, printer->scrubber);
    bool is_void = coverage_is_void(record);
    print_counts(printer, &coverage);
    for (uint32_t i = 0; i < record->graph->contracts.count; i++)
        print_drift(printer, record, i);
    if (lists || is_void)
        print_unmatched(printer, &coverage, lists ? SIZE_MAX : UNMATCHED_EXAMPLES);
    for (size_t i = 0; lists && i < coverage.operations.count; i++)
        if (!is_tested_fully(&coverage.operations.items[i]))
            print_untested(printer, &coverage.operations.items[i],
                           record->graph->contracts.count > 1);
    const ContractOutlines contracts = record->graph->contracts;
    for (uint32_t i = 0; is_void && i < contracts.count; i++) {
        if (!coverage_is_void_for(record, i))
            continue;
        printer_styled(printer, STYLE_FAILED, TEXT_REPORT_NO_MATCH);
        if (contracts.count > 1) {
            printer_words(printer, " ");
            text_write_visible(printer->out, contracts.items[i].path);
        }
        printer_words(printer, coverage.unmatched_requests
                                   ? "; a path must start with that of one of its servers\n"
                                   : "\n");
    }
    coverage_free(&coverage);
}

static void print_state_count(Printer *printer, const Totals *totals, State state) {
    uint32_t count = totals->tasks[state];
    if (count)
        printer_style(printer, endings[state].style);
    printer_count(printer, count, state_name(state), state_name(state));
    if (count)
        printer_style(printer, STYLE_PLAIN);
}

static void print_summary(Printer *printer, const Record *record, bool counts_not_run) {
    Totals shown = record->totals;
    const Totals *totals = &shown;
    shown.tasks[STATE_SKIPPED] -= counts_not_run ? shown.not_run : 0;
    printer_styled(printer, STYLE_HEADING, "summary");
    printer_words(printer, "  ");
    printer_count(printer, totals->all, "task", "tasks");
    for (State state = STATE_PASSED; state < STATE_COUNT; state++) {
        if (state == STATE_CANCELLED && totals->tasks[state] == 0)
            continue;
        printer_words(printer, state == STATE_PASSED ? ": " : ", ");
        print_state_count(printer, totals, state);
    }
    if (counts_not_run && totals->not_run)
        buffer_format(printer->out, ", %u not run", totals->not_run);
    printer_words(printer, "; ");
    printer_count(printer, totals->requests, "request", "requests");
    printer_words(printer, "; ");
    clock_write_measured(printer->out, record->elapsed);
    printer_words(printer, "\n");
}

static void print_retried(Printer *printer, const Graph *graph, Retried retried) {
    printer_words(printer, "retried  ");
    text_report_print_step(printer, &graph->tasks[retried.task], retried.step);
    printer_words(printer, " (");
    printer_count(printer, retried.retries, "retry", "retries");
    printer_words(printer, ")\n");
}

static void print_renewed(Printer *printer, Renewed renewed) {
    printer_words(printer, "renewed  ");
    text_write_visible(printer->out, renewed.login);
    printer_words(printer, " (");
    printer_count(printer, renewed.count, "time", "times");
    printer_words(printer, ")\n");
}

static void print_stale(Printer *printer, const Record *record) {
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        if (!record->runs[task].is_stale || record->graph->tasks[task].is_join)
            continue;
        printer_styled(printer, STYLE_SKIPPED, "stale");
        printer_words(printer, "    ");
        text_write_visible(printer->out, record->graph->tasks[task].name);
        printer_words(printer, " (" TEXT_REPORT_STALE ")\n");
    }
}

static void print_unfinished(Printer *printer) {
    printer_styled(printer, STYLE_FAILED, "the run did not finish");
    printer_words(printer, "\n");
}

static bool shows(Verbosity verbosity, State state) {
    if (verbosity == VERBOSITY_QUIET)
        return state == STATE_FAILED || state == STATE_ERRORED;
    return state_is_final(state);
}

static bool ends_in_line(const Buffer *text) {
    return text->len && !slice_ends_with(buffer_slice(text), SLICE("\n\n"));
}

// Drops the summary, and each task that has started afresh or is gone.
static void keep_latest_runs(TextReport *report, const Record *record) {
    uint32_t *numbers = record_latest_runs(record);
    size_t kept = 0, len = 0;
    for (size_t i = 0; i < report->spans.count; i++) {
        TextSpan span = report->spans.items[i];
        if (numbers[span.id] != span.number)
            continue;
        size_t size = span.end - span.start;
        memmove(report->pending.data + len, report->pending.data + span.start, size);
        report->spans.items[kept++] = (TextSpan){span.id, span.number, len, len + size};
        len += size;
    }
    report->spans.count = kept;
    report->pending.len = len;
    report->after_line = ends_in_line(&report->pending);
    free(numbers);
}

static void print_task(TextReport *report, Printer *printer, const Record *record, uint32_t task) {
    size_t start = report->pending.len;
    text_report_print_task(printer, record, task, report->options.verbosity == VERBOSITY_VERBOSE);
    report->after_line = ends_in_line(&report->pending);
    if (report->options.latest_only)
        VECTOR_PUSH(&report->spans, (TextSpan){record->runs[task].id, record->runs[task].number,
                                               start, report->pending.len});
}

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    TextReport *report = (TextReport *)listener;
    TextOptions options = report->options;
    Printer printer = {.out = &report->pending,
                       .scrubber = options.show_secrets ? NULL : record->scrubber,
                       .color = options.color};
    if (event->kind == EVENT_TASK && shows(options.verbosity, event->change.state) &&
        !(options.counts_not_run && event->change.cause == CAUSE_NOT_RUN) &&
        !record->graph->tasks[event->task].is_join) {
        print_task(report, &printer, record, event->task);
    } else if (event->kind == EVENT_GRAPH && record->graph_count > 1 && options.latest_only) {
        keep_latest_runs(report, record);
    } else if (event->kind == EVENT_END) {
        if (report->after_line)
            printer_words(&printer, "\n");
        report->after_line = false;
        print_summary(&printer, record, options.counts_not_run);
        print_coverage(&printer, record, options.verbosity == VERBOSITY_VERBOSE);
        for (size_t i = 0; i < record->retried.count; i++)
            print_retried(&printer, record->graph, record->retried.items[i]);
        for (size_t i = 0; i < record->renewals.logins.count; i++)
            print_renewed(&printer, record->renewals.logins.items[i]);
        print_stale(&printer, record);
        if (record->is_unfinished)
            print_unfinished(&printer);
    }
    printer_free(&printer);
}

TextReport text_report_make(TextOptions options) {
    return (TextReport){.listener = {hear}, .options = options};
}

void text_report_free(TextReport *report) {
    buffer_free(&report->pending);
    VECTOR_FREE(&report->spans);
}
