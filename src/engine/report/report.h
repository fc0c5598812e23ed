// A report for other programs to read. It follows a record as a listener, needs nothing that the
// record retains, and hides secrets whatever the terminal shows.
#pragma once

#include "record/record.h"

#include <stdio.h>

typedef struct Report {
    RecordListener listener;
    Keep needs;
    // Writes each task's latest run, and may be called again later. The record must have a graph.
    // False, with errno set, if the report lost some of what it heard; the caller checks `out`.
    bool (*write)(struct Report *report, const Record *record, FILE *out);
    void (*free)(struct Report *report);
} Report;
