// Loads the plans that a command line names.
#pragma once

#include "cli/options.h"
#include "plan/plan.h"

typedef enum { LOAD_TO_RUN, LOAD_TO_CHECK } LoadPurpose;

// Writes errors and warnings to standard error. NULL after an error.
Plan *loading_load(const Options *options, LoadPurpose purpose);
