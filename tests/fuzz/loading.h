// Loads text as a plan, in the scratch folder.
#pragma once

#include "scratch.h"

#include "plan/load/loader.h"

static inline Plan *loading_plan(Slice text, bool skip_secrets, Problems *problems, Arena *arena) {
    const char *path = scratch_write(".yaml", text, arena).data;
    const LoadOptions options = {.paths = &path,
                                 .path_count = 1,
                                 .run_id = SLICE("fuzz"),
                                 .origin.now = 1800000000 * SECOND,
                                 .default_timeout = SECOND,
                                 .skip_secrets = skip_secrets};
    return loader_load(&options, problems);
}
