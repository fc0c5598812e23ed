// Whichever source takes the input, the plan that it prints passes `vero check`.
#include "fuzz.h"
#include "loading.h"

#include "import/import.h"

#include <stdio.h>

static void require_loads(Slice yaml, Arena *arena) {
    Problems problems = {0};
    Plan *plan = loading_plan(yaml, true, &problems, arena);
    if (!plan) {
        Buffer words = {0};
        problems_write(&words, &problems);
        fprintf(stderr, "%.*s%.*s", SLICE_ARG(buffer_slice(&words)), SLICE_ARG(yaml));
    }
    FUZZ_REQUIRE(plan);
    plan_free(plan);
    problems_free(&problems);
}

static bool import_as(const ImportSource *source, ImportInput input, Arena *arena) {
    ImportPlan plan = {0};
    ImportOutput output = {0};
    Error error = {0};
    bool imported = import_run(source, input, &plan, &output, &error);
    if (!imported)
        fuzz_require_message(error.message);
    else if (!plan.is_env_file)
        require_loads(buffer_slice(&output.yaml), arena);
    buffer_free(&output.yaml);
    import_plan_free(&plan);
    return imported;
}

void fuzz_one(Slice input, Arena *arena) {
    const char *name = slice_starts_with(input, SLICE("{")) ? "-source.json" : "-source.yaml";
    ImportInput file = {.path = scratch_write(name, input, arena), .bytes = input};
    for (size_t i = 0; i < import_source_count; i++) {
        if (import_as(&import_sources[i], file, arena))
            break;
    }
}
