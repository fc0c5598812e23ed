// The Test Anything Protocol: a test for each task. It says version 13, since Perl's prove refuses
// a later one, and escapes as version 14 does.
#include "base/text.h"
#include "report/test_case.h"
#include "report/text_report.h"

// Some readers know no "\#", and would take a failure that is named "a # TODO" for a pass.
static bool starts_with_directive(Slice text) {
    const Slice word = slice_trim(slice_skip(text, 1));
    return text.data[0] == '#' && (slice_starts_with_caseless(word, SLICE("todo")) ||
                                   slice_starts_with_caseless(word, SLICE("skip")));
}

// On one line, with a backslash before each of the `special` characters.
static void write_line(Buffer *out, Slice text, const char *special) {
    const char *backslash = *special ? "\\\\" : "\\";
    while (text.len) {
        char escape[TEXT_MAX_ESCAPE];
        const TextCharacter first = text_first_character(text, escape);
        const bool is_special = ascii_is_one_of(text.data[0], special);
        if (first.escape_len) {
            buffer_format(out, "%s%s", backslash, escape + 1);
        } else if (first.code == 0xfffe || first.code == 0xffff) { // YAML cannot hold these
            buffer_format(out, "%su%x", backslash, first.code);
        } else if (is_special && starts_with_directive(text)) {
            buffer_append_text(out, "\\x23");
        } else {
            buffer_append_text(out, is_special ? "\\" : "");
            buffer_append(out, slice_take(text, first.size));
        }
        text = slice_skip(text, first.size);
    }
}

static void print_string(Printer *printer, const char *key, Slice text) {
    buffer_format(printer->out, "  %s: \"", key);
    write_line(printer->out, text, "\\\"");
    printer_words(printer, "\"\n");
}

// An empty line is indented too, since Perl's reader ends the block at one that is not.
static void print_block(Printer *printer, Slice block) {
    printer_words(printer, block.len ? "  output: |\n" : "");
    while (block.len) {
        printer_words(printer, "    ");
        write_line(printer->out, slice_split(&block, '\n'), "");
        printer_words(printer, "\n");
    }
}

static void open_diagnostics(Printer *printer, CaseEnding ending) {
    buffer_format(printer->out, "\n  ---\n  state: %s\n", ending.state);
    print_string(printer, "message", ending.message);
}

static void print_test(Printer *printer, bool is_ok, uint32_t number, Slice name) {
    printer_words(printer, is_ok ? "ok " : "not ok ");
    buffer_append_unsigned(printer->out, number);
    printer_words(printer, " - ");
    write_line(printer->out, name, "\\#");
}

// A task that was cancelled or never ended is not ok, since readers take a skip for harmless.
static void print_task(Report *report, Printer *printer, const Record *record, uint32_t task,
                       uint32_t number, const SpoolEntry *entry) {
    const GraphTask *described = &record->graph->tasks[task];
    const TaskRun *run = &record->runs[task];
    const State state = run->now.state;
    print_test(printer, state == STATE_PASSED || state == STATE_SKIPPED, number, described->name);
    if (state == STATE_SKIPPED) {
        printer_words(printer, " # SKIP ");
        write_line(printer->out,
                   test_case_ending(report, printer, record->graph, run->now, NULL).message, "\\#");
    } else if (state != STATE_PASSED) {
        const CaseEnding ending = test_case_ending(report, printer, record->graph, run->now, entry);
        open_diagnostics(printer, ending);
        print_string(printer, "file", record->graph->files[described->file].path);
        buffer_format(printer->out, "  line: %u\n  duration_ms: ", described->line);
        printer_duration(printer, report_task_duration(run), MILLISECOND);
        printer_words(printer, "\n");
        print_block(printer, ending.block);
        printer_words(printer, "  ...");
    }
    printer_words(printer, run->is_stale ? "\n# " TEXT_REPORT_STALE "\n" : "\n");
}

// The plan comes first, so that a reader notices a file that breaks off.
static void write_tap(Report *report, Printer *printer, const Record *record) {
    CaseEnding of_run;
    const bool has_run_case = test_case_of_run(record, &of_run);
    buffer_format(printer->out, "%s" VERO_VERSION "\n1..%u\n", tap_report.opening,
                  record->totals.all + has_run_case);
    const SpoolEntry **entries = report_index_entries(report, record);
    uint32_t number = 0;
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        if (record->graph->tasks[task].is_join)
            continue;
        print_task(report, printer, record, task, ++number, entries[record->runs[task].id]);
        report_flush(report, printer);
    }
    free(entries);
    if (!has_run_case)
        return;
    print_test(printer, false, number + 1, SLICE("(vero) run"));
    open_diagnostics(printer, of_run);
    printer_words(printer, "  ...\n");
}

const ReportFormat tap_report = {
    .hear = test_case_hear, .write = write_tap, .opening = "TAP version 13\n# vero "};
