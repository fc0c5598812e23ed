// A step in the JSON report.
#pragma once

#include "record/graph.h"
#include "record/step_result.h"
#include "report/printer.h"

// As an element of a list.
void json_step_print(Printer *printer, const GraphStep *step, const StepResult *result);
