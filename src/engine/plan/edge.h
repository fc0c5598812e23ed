// The edges between tasks: written in `needs`, or inferred from reading a result.
#pragma once

#include "plan/site.h"

// Whether any of the uses reads a result.
bool edge_is_in(const Load *load, UseRange uses);

// Notes that a task has these uses, and links it to the others whose results they read.
void edge_add_reads(Load *load, uint32_t task, UseRange uses);
// The same for uses that say nothing of what the task acts on, such as those of a default.
void edge_add_support(Load *load, uint32_t task, UseRange uses);

// For each task of the file, whether the uses read it or one of its dependants. NULL if they read
// no task.
const bool *edge_find_ancestors(Source *source, UseRange uses);

// Gives the file's tasks their edges, and reports cycles under `tasks`.
void edge_finish(const Site *tasks);
