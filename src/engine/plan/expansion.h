// From the tasks as they are written to those that run, where `each` makes a join and its rows.
#pragma once

#include "plan/load.h"

// Gives the plan its tasks, and renumbers the names in its files.
void expansion_fill_plan(const Load *load);
