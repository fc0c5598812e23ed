// What a step's block shows under its heading.
#pragma once

#include "record/step_result.h"
#include "report/printer.h"

// The first verdict that did not hold, or NULL.
const Verdict *step_text_culprit(const StepResult *result);

// "orders.yaml:31"
void step_text_print_place(Printer *printer, Slice path, uint32_t line);

// Of a repeat: " 200 200 429  (serial, in send order, 3 sent)"
void step_text_print_statuses(Printer *printer, const StepResult *result);

// The statuses or polls, the exchange, the error, the verdicts and the timing, each followed by an
// empty line. Verdicts that held are left out unless `all_verdicts`.
void step_text_print(Printer *printer, const StepResult *result, Slice path, bool all_verdicts);
