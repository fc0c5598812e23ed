// A report for other programs to read. It follows a record as a listener, needs nothing that the
// record retains, and hides secrets whatever the terminal shows.
#pragma once

#include "report/printer.h"
#include "report/spool.h"

typedef struct Report Report;

// One kind of report. Both functions write with `printer`.
typedef struct {
    Keep needs;
    // What it prints goes to the spool, and must be committed there.
    void (*hear)(Report *report, Printer *printer, const Record *record, const Event *event);
    // Calls report_flush now and then.
    void (*write)(Report *report, Printer *printer, const Record *record);
    const char *opening; // how each file of this format starts
} ReportFormat;

typedef struct {
    VECTOR(KeptTranscript) transcripts;
} HeldExchanges;

struct Report {
    RecordListener listener;
    const ReportFormat *format;
    Nanos started; // on clock_wall(): when the first round began
    Spool spool;
    Scrubber *late;             // the secrets that became known after the spool's first entry
    uint64_t early;             // how many entries were made before the last of those
    VECTOR(HeldExchanges) held; // by task id: those that wait for the secrets which it may yield
    Buffer scratch;
    FILE *out; // while it is being written
};

// Ready for record_listen.
Report *report_new(const ReportFormat *format);
// Accepts NULL.
void report_free(Report *report);

// Writes each task's latest run, and may be called again later. The record must have a graph.
// False, with errno set, if the spool lost something; the caller checks `out`.
bool report_write(Report *report, const Record *record, FILE *out);
// Passes on what has been printed, if that is much. The last byte stays, for json_field.
void report_flush(Report *report, Printer *printer);

// Hides secrets in what a format has put in the spool, and keeps it well formed.
typedef void Rescrub(Scrubber *scrubber, Buffer *out, Slice entry);
// Appends an entry of the spool, less the secrets that have become known since it was made.
void report_read_entry(Report *report, const SpoolEntry *entry, Rescrub *rescrub, Buffer *out);

HeldExchanges *report_held(Report *report, uint32_t id);
void report_release_held(HeldExchanges *held);

typedef enum { RUN_PASSED, RUN_FAILED, RUN_INTERRUPTED, RUN_UNFINISHED } RunOutcome;

RunOutcome report_outcome(const Record *record);
// "unfinished"
const char *report_outcome_name(RunOutcome outcome);
// "the run did not finish"
const char *report_outcome_words(RunOutcome outcome);

// 0 unless it has started and ended.
Nanos report_task_duration(const TaskRun *run);
// "1.500": so many of the unit, rounded down.
void report_print_duration(Printer *printer, Nanos duration, Nanos unit);
// "2027-01-02T04:44:36.125Z"
void report_print_date(Printer *printer, Nanos wall);
