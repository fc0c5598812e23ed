// One step of a task.
#pragma once

#include "plan/load/site.h"

// Fills in a step of the load's frame, which has its place. The task's holds and earlier steps have
// been read.
void step_plan_read(const Site *site, uint32_t task, Step *step);
