// An http step that sends one call.
#include "run/step_drivers.h"

typedef struct {
    ActiveStep base;
    StepCall *call;
} SingleStep;

static void start(ActiveStep *step) {
    active_step_ask(step, 1);
}

static void admitted(ActiveStep *step, size_t slots) {
    active_step_send(step, slots, step->planned->timeout);
}

static void examine(const StepCall *call, const Check *check) {
    Slice error = step_call_error(call);
    if (error.len == 0) {
        check_step(check);
        return;
    }
    check_salvage(check);
    check->result->state = STATE_ERRORED;
    check->result->error = arena_copy(&check->result->arena, error);
}

static void answered(ActiveStep *step, StepCall *call) {
    ((SingleStep *)step)->call = call;
}

static void drained(ActiveStep *step) {
    StepCall *call = ((SingleStep *)step)->call;
    active_step_end(step, step_call_take_result(call), call);
}

const StepDriver single_step_driver = {
    .size = sizeof(SingleStep),
    .start = start,
    .admitted = admitted,
    .examine = examine,
    .answered = answered,
    .drained = drained,
};
