// One step of a task.
#pragma once

#include "plan/load/site.h"

// Fills in step `index` of a task, whose holds and earlier steps have been read.
void step_plan_read(const Site *site, uint32_t task, size_t index);
