#include "report/text_report.h"

#include "base/text.h"
#include "report/coverage_report.h"
#include "report/task_text.h"

static void print_state_count(Printer *printer, const Totals *totals, State state) {
    uint32_t count = totals->tasks[state];
    if (count)
        printer_style(printer, task_text_style(state));
    printer_count(printer, count, state_name(state), state_name(state));
    if (count)
        printer_style(printer, STYLE_PLAIN);
}

static void print_summary(Printer *printer, const Record *record) {
    const Totals *totals = &record->totals;
    printer_styled(printer, STYLE_HEADING, "summary");
    printer_words(printer, "  ");
    printer_count(printer, totals->all, "task", "tasks");
    for (State state = STATE_PASSED; state < STATE_COUNT; state++) {
        if (state == STATE_CANCELLED && totals->tasks[state] == 0)
            continue;
        printer_words(printer, state == STATE_PASSED ? ": " : ", ");
        print_state_count(printer, totals, state);
    }
    printer_words(printer, "; ");
    printer_count(printer, totals->requests, "request", "requests");
    printer_words(printer, "; ");
    clock_write_measured(printer->out, record->elapsed);
    printer_words(printer, "\n");
}

static void print_retried(Printer *printer, const Graph *graph, Retried retried) {
    printer_words(printer, "retried  ");
    task_text_print_step(printer, &graph->tasks[retried.task], retried.step);
    printer_words(printer, " (");
    printer_count(printer, retried.retries, "retry", "retries");
    printer_words(printer, ")\n");
}

static void print_stale(Printer *printer, const Record *record) {
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        if (!record->runs[task].is_stale || record->graph->tasks[task].is_join)
            continue;
        printer_styled(printer, STYLE_SKIPPED, "stale");
        printer_words(printer, "    ");
        text_write_visible(printer->out, record->graph->tasks[task].name);
        printer_words(printer, " (" TASK_TEXT_STALE ")\n");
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
    uint32_t *numbers = MEMORY_ARRAY(uint32_t, record->id_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        numbers[record->runs[task].id] = record->runs[task].number;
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
    task_text_print(printer, record, task, report->options.verbosity == VERBOSITY_VERBOSE);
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
        !record->graph->tasks[event->task].is_join) {
        print_task(report, &printer, record, event->task);
    } else if (event->kind == EVENT_GRAPH && record->graph_count > 1 && options.latest_only) {
        keep_latest_runs(report, record);
    } else if (event->kind == EVENT_END) {
        if (report->after_line)
            printer_words(&printer, "\n");
        report->after_line = false;
        print_summary(&printer, record);
        coverage_report_text(&printer, record, options.verbosity == VERBOSITY_VERBOSE);
        for (size_t i = 0; i < record->retried.count; i++)
            print_retried(&printer, record->graph, record->retried.items[i]);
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
