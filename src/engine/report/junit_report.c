// JUnit XML: a suite for each plan, and a case for each task.
#include "base/text.h"
#include "report/test_case.h"
#include "report/text_report.h"

typedef struct {
    uint32_t tests, failures, errors, skipped;
    Nanos time;
} Counts;

typedef struct {
    Counts counts;
    VECTOR(uint32_t) tasks;
} Suite;

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '&' && byte != '<' && byte != '>' && byte != '"';
}

// Writes the first character, and returns its size.
static size_t write_special(Buffer *out, Slice text, bool in_attribute) {
    char escape[TEXT_MAX_ESCAPE];
    TextCharacter character = text_first_character(text, escape);
    char first = text.data[0];
    if (first == '&')
        buffer_append_text(out, "&amp;");
    else if (first == '<' || first == '>')
        buffer_append_text(out, first == '<' ? "&lt;" : "&gt;");
    else if (first == '"' && in_attribute)
        buffer_append_text(out, "&quot;");
    else if (character.escape_len && (first != '\n' || in_attribute))
        buffer_append(out, (Slice){escape, character.escape_len});
    else if (character.code == 0xfffe || character.code == 0xffff)
        buffer_format(out, "\\u%x", character.code);
    else
        buffer_append(out, slice_take(text, character.size));
    return character.size;
}

// What XML or a terminal cannot hold is spelt out, as in \x00.
static void write_escaped(Buffer *out, Slice text, bool in_attribute) {
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.data[plain]))
            plain++;
        buffer_append(out, slice_take(text, plain));
        text = slice_skip(text, plain);
        if (text.len)
            text = slice_skip(text, write_special(out, text, in_attribute));
    }
}

static void write_attribute(Buffer *out, const char *name, Slice value) {
    buffer_append_byte(out, ' ');
    buffer_append_text(out, name);
    buffer_append_text(out, "=\"");
    write_escaped(out, value, true);
    buffer_append_byte(out, '"');
}

// A task that was cancelled or never ended is an error, since readers take a skip for harmless.
static const char *element_of(State state) {
    return state == STATE_FAILED ? "failure" : state == STATE_SKIPPED ? "skipped" : "error";
}

// GitLab shows only the text, and Jenkins lists the message.
static void print_ending(Printer *printer, const char *element, CaseEnding ending) {
    buffer_format(printer->out, "      <%s type=\"%s\"", element, ending.state);
    write_attribute(printer->out, "message", ending.message);
    printer_words(printer, ">");
    write_escaped(printer->out, ending.block.len ? ending.block : ending.message, false);
    buffer_format(printer->out, "</%s>\n", element);
}

static void print_time(Printer *printer, Nanos time) {
    printer_words(printer, " time=\"");
    printer_duration(printer, time, SECOND);
    printer_words(printer, "\"");
}

static void print_case(Report *report, Printer *printer, const Record *record, uint32_t task,
                       const SpoolEntry *entry) {
    const Graph *graph = record->graph;
    const GraphFile *file = &graph->files[graph->tasks[task].file];
    const TaskRun *run = &record->runs[task];
    printer_words(printer, "    <testcase");
    write_attribute(printer->out, "name", graph_own_name(graph, task));
    write_attribute(printer->out, "classname", file->name);
    write_attribute(printer->out, "file", file->path);
    printer_words(printer, " line=\"");
    buffer_append_unsigned(printer->out, graph->tasks[task].line);
    printer_words(printer, "\"");
    print_time(printer, report_task_duration(run));
    if (run->now.state == STATE_PASSED && !run->is_stale) {
        printer_words(printer, "/>\n");
        return;
    }
    printer_words(printer, ">\n");
    if (run->now.state != STATE_PASSED)
        print_ending(printer, element_of(run->now.state),
                     test_case_ending(report, printer, graph, run->now, entry));
    if (run->is_stale)
        printer_words(printer, "      <system-out>" TEXT_REPORT_STALE "</system-out>\n");
    printer_words(printer, "    </testcase>\n");
}

static void print_counts(Printer *printer, Counts counts) {
    buffer_format(printer->out, " tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\"",
                  counts.tests, counts.failures, counts.errors, counts.skipped);
    print_time(printer, counts.time);
}

static void open_suite(const Report *report, Printer *printer, Slice name, Counts counts) {
    printer_words(printer, "  <testsuite");
    write_attribute(printer->out, "name", name);
    print_counts(printer, counts);
    printer_words(printer, " timestamp=\"");
    printer_date(printer, report->started);
    printer_words(printer, "\">\n");
}

static void print_run_case(const Report *report, Printer *printer, CaseEnding ending) {
    open_suite(report, printer, SLICE("(vero)"), (Counts){.tests = 1, .errors = 1});
    printer_words(printer, "    <testcase name=\"run\" classname=\"(vero)\" time=\"0.000\">\n");
    print_ending(printer, "error", ending);
    printer_words(printer, "    </testcase>\n  </testsuite>\n");
}

static void count(Counts *counts, const TaskRun *run) {
    State state = run->now.state;
    counts->tests++;
    counts->failures += state == STATE_FAILED;
    counts->skipped += state == STATE_SKIPPED;
    counts->errors += state != STATE_PASSED && state != STATE_FAILED && state != STATE_SKIPPED;
    counts->time += report_task_duration(run);
}

static void print_suites(Report *report, Printer *printer, const Record *record) {
    const Graph *graph = record->graph;
    Suite *suites = MEMORY_ARRAY(Suite, graph->file_count);
    for (uint32_t task = 0; task < graph->task_count; task++) {
        if (graph->tasks[task].is_join)
            continue;
        Suite *suite = &suites[graph->tasks[task].file];
        VECTOR_PUSH(&suite->tasks, task);
        count(&suite->counts, &record->runs[task]);
    }
    const SpoolEntry **endings = report_index_entries(report, record);
    for (Suite *suite = suites; suite < suites + graph->file_count; suite++) {
        if (suite->tasks.count == 0)
            continue;
        open_suite(report, printer, graph->files[suite - suites].name, suite->counts);
        for (size_t i = 0; i < suite->tasks.count; i++) {
            uint32_t task = suite->tasks.items[i];
            print_case(report, printer, record, task, endings[record->runs[task].id]);
            report_flush(report, printer);
        }
        printer_words(printer, "  </testsuite>\n");
        VECTOR_FREE(&suite->tasks);
    }
    free(endings);
    free(suites);
}

static void write_junit(Report *report, Printer *printer, const Record *record) {
    Counts all = {0};
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        if (!record->graph->tasks[task].is_join)
            count(&all, &record->runs[task]);
    CaseEnding of_run;
    bool has_run_case = test_case_of_run(record, &of_run);
    all.tests += has_run_case;
    all.errors += has_run_case;
    all.time = record->elapsed;
    printer_words(printer, junit_report.opening);
    print_counts(printer, all);
    printer_words(printer, ">\n");
    print_suites(report, printer, record);
    if (has_run_case)
        print_run_case(report, printer, of_run);
    printer_words(printer, "</testsuites>\n");
}

const ReportFormat junit_report = {
    .hear = test_case_hear,
    .write = write_junit,
    .opening = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"vero\""};
