// A task that has ended, in words.
#pragma once

#include "record/record.h"
#include "report/printer.h"

#define TASK_TEXT_STALE "the plan has changed this task since it ran"

Style task_text_style(State state);

// "login › step 1", and then the step's name if it has one.
void task_text_print_step(Printer *printer, const GraphTask *task, uint32_t step);

// Why it was skipped or cancelled: "needs ping".
void task_text_print_cause(Printer *printer, const Graph *graph, TaskChange change);

// Its line, or the block of the step that failed or errored. With `verbose`, a block for each step
// that passed comes first.
void task_text_print(Printer *printer, const Record *record, uint32_t task, bool verbose);
