// Rows that are written as a list: in a plan, or in a JSON or YAML file.
#pragma once

#include "plan/usage.h"

// `context` is that of the templates in a plan's own rows. It is NULL for a file of data, whose
// strings stay as they are.
void row_list_read(const Site *list, const Context *context, RowSet *set);

// Reports a count of rows that is zero or over the limit.
bool row_list_check_count(const Site *site, size_t count);
