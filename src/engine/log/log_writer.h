// Writes the event log as the run goes.
#pragma once

#include "log/log_file.h"
#include "record/record.h"

// What the log needs of the engine.
#define LOG_WRITER_NEEDS                                                                           \
    ((Keep){.passed_steps = true, .passed_calls = true, .passed_values = true, .transcripts = true})

typedef struct LogWriter LogWriter;

// Before the record's first event. It takes over the descriptor. A `body_cap` of SIZE_MAX is the
// default, under which the bodies of failed steps are kept whole.
LogWriter *log_writer_start(Record *record, int descriptor, size_t body_cap, LogBrake *brake);
// After the record's last. Waits until all is written, and returns the errno of a failure, or 0.
int log_writer_finish(LogWriter *writer);
