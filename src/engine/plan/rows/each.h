// A task's `each`: rows written in the plan, or read from a CSV, JSON or YAML file.
#pragma once

#include "plan/load/site.h"

// Reads the rows, once the rest of the task has been read with `uses`, and checks that they have
// each column that it reads.
void each_read(const Site *each, uint32_t task, UseRange uses);

// Makes secrets of the rows' own values that a use of `row` reads.
void each_hide(Load *load, const Use *use);
