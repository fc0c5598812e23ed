// Loads the plans that a command line names.
#pragma once

#include "cli/options.h"
#include "plan/loader.h"

typedef enum { LOAD_TO_RUN, LOAD_TO_CHECK } LoadPurpose;

// What all the loads of one run have in common.
typedef struct {
    const char *given_id; // or NULL
    char drawn_id[12];
    RunOrigin origin;
} RunIdentity;

RunIdentity loading_identity(const char *given_id);

// Prints nothing. NULL after an error. The caller frees the problems, which start zeroed.
Plan *loading_try(const Options *options, const RunIdentity *identity, LoadPurpose purpose,
                  Problems *problems);

// The same, to run, as if one file had been edited.
Plan *loading_try_edited(const Options *options, const RunIdentity *identity, Substitute edited,
                         Problems *problems);

// To standard error.
void loading_print(const Problems *problems);
// Prints its errors and warnings. NULL after an error.
Plan *loading_load(const Options *options, LoadPurpose purpose);
