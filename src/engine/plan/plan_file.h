// One file of a load, from its bytes to its tasks.
#pragma once

#include "plan/load.h"

// Adds the tasks to the load, and gives `file` its env and, if the plan has one, its name.
void plan_file_read(Load *load, uint32_t index, PlanFile *file);
