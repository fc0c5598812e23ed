// An assertion's verdict and its explanation in words.
#pragma once

#include "record/step_result.h"
#include "report/printer.h"

// "assert", "until"
const char *verdict_text_kind(CheckKind kind);

// "passed", "n/a"
const char *verdict_text_outcome(Outcome outcome);

// "status == 200    failed"
void verdict_text_print(Printer *printer, const Verdict *verdict);

// "status = 503". Each value is scrubbed, and then cut to fit a line.
void verdict_text_print_line(Printer *printer, const ExplanationLine *line);
