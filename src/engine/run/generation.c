#include "run/generation.h"

Generation *generation_new(Plan *plan) {
    Generation *generation = MEMORY_NEW(Generation);
    *generation = (Generation){1, plan, memory_sparse(plan->task_count, sizeof(Results))};
    return generation;
}

Generation *generation_retain(Generation *generation) {
    generation->references++;
    return generation;
}

void generation_release(Generation *generation) {
    if (--generation->references > 0)
        return;
    for (uint32_t task = 0; task < generation->plan->task_count; task++)
        results_free(&generation->results[task]);
    free(generation->results);
    plan_free(generation->plan);
    free(generation);
}

void generation_set_results(Generation *generation, uint32_t task, const Results *results) {
    Results copy = {0};
    for (size_t i = 0; i < results->members.count; i++) {
        const Member *member = &results->members.items[i];
        results_add(&copy, arena_copy(&copy.arena, member->key), member->value);
    }
    results_free(&generation->results[task]);
    generation->results[task] = copy;
}

static bool has_result(const Results *results, Slice name) {
    return results_find(results, name).kind != VALUE_ABSENT;
}

bool generation_has_results(const Generation *generation, uint32_t task, Slice names) {
    while (names.len)
        if (!has_result(&generation->results[task], slice_trim(slice_split(&names, ','))))
            return false;
    return true;
}
