#include "report/text_report.h"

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
    printer_count(printer, record->graph->task_count, "task", "tasks");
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

static bool shows(Verbosity verbosity, State state) {
    if (verbosity == VERBOSITY_QUIET)
        return state == STATE_FAILED || state == STATE_ERRORED;
    return state_is_final(state);
}

static void hear(RecordListener *listener, const Record *record, const Event *event) {
    TextReport *report = (TextReport *)listener;
    TextOptions options = report->options;
    Printer printer = {.out = &report->pending,
                       .scrubber = options.show_secrets ? NULL : record->scrubber,
                       .color = options.color};
    if (event->kind == EVENT_TASK && shows(options.verbosity, event->change.state)) {
        task_text_print(&printer, record, event->task, options.verbosity == VERBOSITY_VERBOSE);
        report->after_line = !slice_ends_with(buffer_slice(&report->pending), SLICE("\n\n"));
    } else if (event->kind == EVENT_END) {
        if (report->after_line)
            printer_words(&printer, "\n");
        print_summary(&printer, record);
        for (size_t i = 0; i < record->retried.count; i++)
            print_retried(&printer, record->graph, record->retried.items[i]);
    }
    printer_free(&printer);
}

TextReport text_report_make(TextOptions options) {
    return (TextReport){.listener = {hear}, .options = options};
}

void text_report_free(TextReport *report) {
    buffer_free(&report->pending);
}
