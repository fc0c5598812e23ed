// Hides secrets that were learnt late in a log that is a file, by putting a new file in its place.
#pragma once

#include "report/printer.h"

// Whether the descriptor is of a regular file that is still empty, takes nothing but the log, and
// can be replaced.
bool log_rescrub_is_possible(int descriptor);

// Reads the first `line_count` lines, and replaces the file only if they hold a known secret. The
// descriptor then leads to the end of the new one. Returns 0, or an errno after emptying the file.
int log_rescrub(int descriptor, uint64_t line_count, Scrubber *scrubber);
