#include "report/test_case.h"

#include "report/step_text.h"
#include "report/text_report.h"

enum { MAX_MESSAGE_SIZE = 500 };

static void print_message(Printer *printer, const StepResult *result) {
    const Verdict *failed = step_result_first_failure(result);
    printer_text(printer, result->error);
    if (!failed)
        return;
    if (result->error.len)
        printer_words(printer, "; ");
    printer_text(printer, slice_trim(failed->source));
    for (size_t i = 0; i < failed->explanation.line_count; i++) {
        printer_words(printer, i ? "; " : ": ");
        step_text_print_explanation(printer, &failed->explanation.lines[i]);
    }
}

// An entry is the message, on one line, and then the block.
void test_case_hear(Report *report, Printer *printer, const Record *record, const Event *event) {
    if (event->kind != EVENT_TASK ||
        (event->change.state != STATE_FAILED && event->change.state != STATE_ERRORED))
        return;
    const TaskRun *run = &record->runs[event->task];
    if (run->details->steps.count)
        print_message(printer, task_run_last_step(run));
    printer_words(printer, "\n");
    text_report_print_task(printer, record, event->task, false);
    report_commit(report, run, event->at);
}

CaseEnding test_case_ending(Report *report, Printer *printer, const Graph *graph, TaskChange now,
                            const SpoolEntry *entry) {
    Buffer *scratch = printer_scratch(printer);
    if (!state_is_final(now.state)) {
        buffer_format(scratch, "still %s where the record ends", state_name(now.state));
        return (CaseEnding){"unfinished", .message = buffer_slice(scratch)};
    }
    if (!entry) {
        text_report_print_cause(&(Printer){.out = scratch}, graph, now);
        return (CaseEnding){state_name(now.state), .message = buffer_slice(scratch)};
    }
    Scrubber *late;
    Slice block = report_read_entry(report, entry, &late);
    if (late && printer_hide_late(late, scratch, block, false))
        block = buffer_slice(scratch);
    Slice message = printer_cut(slice_split(&block, '\n'), MAX_MESSAGE_SIZE);
    return (CaseEnding){state_name(now.state), message, slice_trim(block)};
}

bool test_case_of_run(const Record *record, CaseEnding *ending) {
    const uint32_t *tasks = record->totals.tasks;
    const RunOutcome outcome = report_outcome(record);
    const char *cause = tasks[STATE_PASSED] ? TEXT_REPORT_NO_MATCH : "no task passed";
    const char *words = outcome == RUN_FAILED ? cause : report_outcome_words(outcome);
    *ending = (CaseEnding){report_outcome_name(outcome), .message = slice_of(words)};
    const bool is_shown = tasks[STATE_PASSED] + tasks[STATE_SKIPPED] < record->totals.all;
    return outcome == RUN_UNFINISHED || (outcome != RUN_PASSED && !is_shown);
}
