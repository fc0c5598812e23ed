// A report in a file. It follows a record as a listener, needs nothing that the
// record retains, and hides secrets whatever the terminal shows.
#pragma once

#include "record/record.h"
#include "report/call_times.h"
#include "report/printer.h"

#include <stdio.h>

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

// docs/reports.md gives their fields.
extern const ReportFormat html_report, junit_report, tap_report, har_report, json_report;

typedef struct {
    uint64_t offset;
    uint64_t serial; // how many entries were ever made before it
    Nanos time;
    uint32_t size;
    uint32_t id, run; // the TaskRun's id and number
} SpoolEntry;

// Text that a report has made of task runs, put aside until the report is written. Past a few
// megabytes it goes to a temporary file with no name.
typedef struct {
    VECTOR(SpoolEntry) entries;
    Buffer text;     // the entries that are not in the file, and then the one being written
    uint64_t stored; // bytes in the file
    uint64_t end;    // of the last entry
    uint64_t made;   // entries, ever
    FILE *file;
    int error; // the errno of the first failure
} Spool;

// What a report holds of a task's calls until the task ends.
typedef struct {
    VECTOR(KeptTranscript) transcripts; // those that wait for the secrets which it may yield
    CallTimes times;
} HeldCalls;

struct Report {
    RecordListener listener;
    const ReportFormat *format;
    Nanos started; // on clock_wall(): when the first round began
    Spool spool;
    Scrubber *late;         // the secrets that became known after the spool's first entry
    uint64_t early;         // how many entries were made before the last of those
    VECTOR(HeldCalls) held; // by task id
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
// Passes on what has been printed, if that is much.
void report_flush(Report *report, Printer *printer);

// Makes an entry of what has been printed since the last one.
void report_commit(Report *report, const TaskRun *run, Nanos time);
// Leaves only the entries of each task's latest run, in order of time.
void report_sort_entries(Report *report, const Record *record);
// For each task id, the entry of its latest run or NULL. Released with free().
const SpoolEntry **report_index_entries(Report *report, const Record *record);
// Its text lasts until the next is read. `late` becomes the secrets that were learnt after it was
// made, which the caller must hide, or NULL.
Slice report_read_entry(Report *report, const SpoolEntry *entry, Scrubber **late);

HeldCalls *report_held(Report *report, uint32_t id);
void report_release_held(HeldCalls *held);

typedef enum { RUN_PASSED, RUN_FAILED, RUN_INTERRUPTED, RUN_UNFINISHED, RUN_NOT_RUN } RunOutcome;

RunOutcome report_outcome(const Record *record);
// "unfinished"
const char *report_outcome_name(RunOutcome outcome);
// "the run did not finish"
const char *report_outcome_words(RunOutcome outcome);

// 0 unless it has started and ended.
Nanos report_task_duration(const TaskRun *run);
