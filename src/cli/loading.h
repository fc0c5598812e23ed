// Loads the plans that a command line names.
#pragma once

#include "cli/options.h"
#include "plan/loader.h"

typedef enum { LOAD_TO_RUN, LOAD_TO_CHECK } LoadPurpose;

// Prints nothing. NULL after an error. The caller frees the problems, which start zeroed.
Plan *loading_try(const Options *options, LoadPurpose purpose, Problems *problems);

// To standard error.
void loading_print(const Problems *problems);
// Prints its errors and warnings. NULL after an error.
Plan *loading_load(const Options *options, LoadPurpose purpose);
