// A step and its verdicts in words: what its block shows under the heading.
#pragma once

#include "record/step_result.h"
#include "report/printer.h"

// "assert", "until"
const char *step_text_check_name(CheckKind kind);

// "passed", "n/a"
const char *step_text_outcome_name(Outcome outcome);

enum { STEP_TEXT_VALUE_SIZE = 120 };
// It is scrubbed, and then cut at about `most` bytes.
void step_text_print_value(Printer *printer, const Piece *piece, size_t most);
// "status = 503". Each value is scrubbed, and then cut to fit a line.
void step_text_print_explanation(Printer *printer, const ExplanationLine *line);

// "orders.yaml:31"
void step_text_print_place(Printer *printer, Slice path, uint32_t line);

// Of a repeat: " 200 200 429  (serial, in send order, 3 sent)"
void step_text_print_statuses(Printer *printer, const StepResult *result);

// Of a repeat: "200.0/s  p50 12ms  p95 31ms  p99 48ms  max 95ms"
void step_text_print_figures(Printer *printer, const StepResult *result);

// The statuses or polls, the transcript, the error, the verdicts and the timing, each followed by
// an empty line. Verdicts that held are left out unless `all_verdicts`.
void step_text_print(Printer *printer, const StepResult *result, Slice path, bool all_verdicts);
