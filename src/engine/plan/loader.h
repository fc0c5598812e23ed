// Files to a plan, with every fault found in one pass.
#pragma once

#include "base/vector.h"
#include "plan/plan.h"

typedef struct {
    const char *const *paths;
    size_t path_count;
    Fields overrides; // --env, in the order given
    Slice run_id;
    Nanos default_timeout;
    bool strict;       // lint warnings are errors
    bool skip_secrets; // for `vero check`: no secretRef is read
} LoadOptions;

typedef struct {
    Slice file;
    uint32_t line; // 0 where no line is at fault
    Slice path;    // "tasks.login.steps[0].http.method"; may be empty
    Slice message;
    bool is_warning;
} Problem;

// A zeroed one is empty.
typedef struct {
    Arena arena;
    VECTOR(Problem) list; // by file, in the order given, and then by line
    size_t error_count;
} Problems;

// NULL if any problem is an error. No problem quotes a secret.
Plan *loader_load(const LoadOptions *options, Problems *problems);

// A line for each problem, safe for a terminal, and after errors the closing count.
void problems_write(Buffer *out, const Problems *problems);
void problems_free(Problems *problems);
