// The text output: a task at a time as each ends, and then the summary.
#pragma once

#include "record/record.h"
#include "report/printer.h"

#define TEXT_REPORT_STALE "the plan has changed this task since it ran"
#define TEXT_REPORT_NO_MATCH "no request matched an operation of the contract"

// "login › step 1", and then the step's name if it has one.
void text_report_print_step(Printer *printer, const GraphTask *task, uint32_t step);

// Why it was skipped or cancelled: "needs ping".
void text_report_print_cause(Printer *printer, const Graph *graph, TaskChange change);

// Its line, or the block of the step that failed or errored. With `verbose`, a block for each step
// that passed comes first.
void text_report_print_task(Printer *printer, const Record *record, uint32_t task, bool verbose);

typedef enum { VERBOSITY_QUIET, VERBOSITY_NORMAL, VERBOSITY_VERBOSE } Verbosity;

typedef struct {
    Verbosity verbosity;
    bool color;
    bool show_secrets;
    bool latest_only;    // nothing is written out before the end, so a rerun replaces a task's text
    bool counts_not_run; // such tasks have no line, and their own count in the summary
} TextOptions;

// Where one run of a task stands in the text.
typedef struct {
    uint32_t id, number;
    size_t start, end;
} TextSpan;

typedef struct {
    RecordListener listener;
    TextOptions options;
    Buffer pending;         // whole tasks, for the owner to write out and clear
    bool after_line;        // the last thing written was a task's line, with no empty one below it
    VECTOR(TextSpan) spans; // with `latest_only`
} TextReport;

// Ready for record_listen.
TextReport text_report_make(TextOptions options);
void text_report_free(TextReport *report);
