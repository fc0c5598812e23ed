// A step's result as the fields of a "step" line, and each verdict as those of an "assertion" line.
#pragma once

#include "log/log_field.h"
#include "log/log_line.h"
#include "record/step_result.h"

void log_step_write_verdict(LogLine *line, const Verdict *verdict);
Verdict log_step_read_verdict(LogField line, Arena *arena);

// All but its verdicts and the call that it shows.
void log_step_write(LogLine *line, const StepResult *result);
void log_step_read(LogField line, StepResult *result);
