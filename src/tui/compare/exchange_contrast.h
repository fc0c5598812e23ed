// Pairs the open exchange with one of the task's previous run, and says how the two differ.
#pragma once

#include "tui/compare/contrast.h"

// The one with the same part in the same step, or else that step's last. NULL if it sent none.
Transcript *exchange_contrast_counterpart(const TaskRun *run, const Focus *focus);

void exchange_contrast_add(Contrast *contrast, const Transcript *before, const Transcript *after);
