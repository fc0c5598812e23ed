// A plan's `include`.
#pragma once

#include "plan/site.h"

// Reads the files that the load does not have yet, and reports cycles and task names that clash.
// `list` is NULL if there is none.
Includes include_read(const Site *list);
