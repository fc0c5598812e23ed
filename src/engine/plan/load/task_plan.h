// The tasks of a file.
#pragma once

#include "plan/load/site.h"

// Adds each task of the list to the load under its name, so that anything may refer to it.
void task_plan_declare(const Site *list);
// Reads the tasks that were declared.
void task_plan_read(const Site *list);
