#include "record/step_result.h"

const char *state_name(State state) {
    static const char *const names[STATE_COUNT] = {
        [STATE_WAITING] = "waiting",     [STATE_RUNNING] = "running", [STATE_PASSED] = "passed",
        [STATE_FAILED] = "failed",       [STATE_ERRORED] = "errored", [STATE_SKIPPED] = "skipped",
        [STATE_CANCELLED] = "cancelled",
    };
    return names[state];
}

StepResult *step_result_new(uint32_t step) {
    Arena arena = {0};
    StepResult *result = ARENA_NEW(&arena, StepResult);
    result->arena = arena;
    result->step = step;
    return result;
}

static void release_exchange(void *exchange) {
    exchange_release(exchange);
}

void step_result_show(StepResult *result, Exchange *const *exchanges, size_t count) {
    result->shown = ARENA_COPY_ARRAY(&result->arena, exchanges, count);
    result->shown_count = count;
    for (size_t i = 0; i < count; i++)
        arena_on_release(&result->arena, release_exchange, exchange_retain(exchanges[i]));
}

void step_result_free(StepResult *result) {
    if (result)
        arena_free(&result->arena);
}
