// The tasks that --failed names.
#pragma once

#include "cli/options.h"

// Sets options->failed, in the arena, from the logs. They are read once, before the run may write
// over them. False after saying on standard error what went wrong.
bool failed_read(Options *options, Arena *arena);

// Whether the file is the log of a run that passed.
bool failed_log_has_passed(const char *path);
