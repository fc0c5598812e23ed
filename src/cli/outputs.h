// The files that the command line asks for. Each function says on standard error what went wrong.
#pragma once

#include "cli/options.h"
#include "log/log_file.h"
#include "record/record.h"

typedef struct Outputs Outputs;

// Checks every path, and changes no file. NULL if one cannot be written, is given twice, holds
// another kind of content, or is among `inputs` or the other files that the options name: the
// status is then EXIT_USAGE.
Outputs *outputs_open(const Options *options, const Slice *inputs, size_t input_count);
// After the record that they listen to has heard its last event. Accepts NULL.
void outputs_free(Outputs *outputs);

// For a run that cannot start: what an earlier run left would pass for this one's. Its inputs are
// not all known, so only a file of the format that its flag writes is removed. A log that
// --failed has a use for stays.
void outputs_remove_stale(const Options *options);

// `keep`, and what the outputs need besides.
Keep outputs_keep(const Outputs *outputs, Keep keep);
// Before the record's first event. It removes the reports of an earlier run, which would pass for
// this one's if it were killed.
void outputs_begin(Outputs *outputs, Record *record);

// The event log, if there is one: before the record's first event, and after its last. The second
// is false if the log could not be written: the status is then EXIT_OWN_FAULT.
void outputs_start_log(Outputs *outputs, Record *record, LogBrake *brake);
bool outputs_finish_log(Outputs *outputs);

// Writes each report of the record as it stands, ended or not, in place of any written before.
// False if one could not be written: the status is then EXIT_OWN_FAULT.
bool outputs_write(Outputs *outputs, const Record *record);
