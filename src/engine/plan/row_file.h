// Rows from a file: JSON or YAML by its extension, and otherwise CSV.
#pragma once

#include "plan/section.h"

// `file` is the entry that names it. `wanted` are the columns that the task reads.
void row_file_read(const Entry *file, const Slice *wanted, size_t wanted_count, RowSet *set);
