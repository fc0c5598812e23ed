// A task as a test case, in the words that the JUnit and TAP reports share.
#pragma once

#include "report/report.h"

// Of a case that did not pass. Its text is scrubbed.
typedef struct {
    const char *state; // "failed", "unfinished"
    Slice message;     // one line
    Slice block;       // of the text output, for a task that failed or errored; else empty
} CaseEnding;

// A ReportFormat's `hear`. It makes an entry of each task that fails or errors.
void test_case_hear(Report *report, Printer *printer, const Record *record, const Event *event);

// `entry` is the task's, or NULL. The text lasts until the next use of the printer's scratch buffer
// or of the report.
CaseEnding test_case_ending(Report *report, Printer *printer, const Graph *graph, TaskChange now,
                            const SpoolEntry *entry);

// A reader sees only cases, so what is wrong with the run as a whole needs one. False if nothing
// is, or if the case of a task already shows that the run did not pass.
bool test_case_of_run(const Record *record, CaseEnding *ending);
