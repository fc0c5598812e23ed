// Finds the exchanges of one step among those of its task.
#pragma once

#include "record/record.h"

// The index of the first that is of this step or a later one; or else their count.
size_t step_exchanges_start(const TaskRun *run, uint32_t step);
// How the step sends, as far as the record knows yet.
StepMode step_exchanges_mode(const TaskRun *run, uint32_t step);
