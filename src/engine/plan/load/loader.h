// Files to a plan, with every fault found in one pass.
#pragma once

#include "plan/select/selection.h"

// What now() and uuid() in `env` come from. Loads with the same origin agree on them.
typedef struct {
    Nanos now;
    char seed[16];
} RunOrigin;

// Text that is read in place of one file's, so that an edit can be tried before it is saved.
typedef struct {
    Slice location, text;
} Substitute;

typedef struct {
    const char *const *paths; // of plans and folders
    size_t path_count;
    Slice folder; // in which relative paths are found; empty for the working directory
    Words env_files;
    Fields overrides; // --env, in the order given
    Fields variables; // for a secretRef whose variable the environment lacks
    Selection selection;
    const char *openapi; // or NULL
    bool updates_snapshots;
    bool may_defer_contracts; // as for contract_load
    Slice run_id;
    bool run_id_is_given;
    RunOrigin origin;
    Substitute substitute;
    Nanos default_timeout;
    bool takes_fingerprints;
    bool allows_exec;
    bool browses;      // for `vero explore`: a folder may hold no plan, and a secret may be missing
    bool strict;       // lint warnings are errors
    bool skip_secrets; // for `vero check`: no secretRef is read
} LoadOptions;

// NULL if any problem is an error. No problem quotes a secret.
Plan *loader_load(const LoadOptions *options, Problems *problems);
