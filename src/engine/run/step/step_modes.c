#include "run/step/active_step.h"

// A step that sends one call.

typedef struct {
    ActiveStep base;
    StepCall *call;
} SingleStep;

static void single_start(ActiveStep *step) {
    active_step_ask(step, 1);
}

static void single_admitted(ActiveStep *step, size_t slots) {
    active_step_send(step, slots, step->planned->details->timeout);
}

static void single_answered(ActiveStep *step, StepCall *call) {
    ((SingleStep *)step)->call = call;
}

static void single_drained(ActiveStep *step) {
    StepCall *call = ((SingleStep *)step)->call;
    active_step_end(step, step_call_take_result(call), call);
}

const StepModeOps single_step_ops = {
    .size = sizeof(SingleStep),
    .start = single_start,
    .admitted = single_admitted,
    .answered = single_answered,
    .drained = single_drained,
};

// A waitFor step: one call after another until every `until` holds, or the deadline.

typedef struct {
    ActiveStep base;
    StepCall *last; // the last call with a usable response, or else the last of all
    Timer pause;
    Nanos time_left; // runs down only while it waits for no slot
    Nanos deadline;
} PollStep;

// A result stays in this state while its poll means "not yet".
static const State not_yet = STATE_WAITING;

static void end_pause(Timer *timer) {
    PollStep *poll = CONTAINER_OF(timer, PollStep, pause);
    poll->time_left = poll->deadline - clock_now();
    if (poll->time_left > 0)
        active_step_ask(&poll->base, 1);
    active_step_settle(&poll->base);
}

static void poll_start(ActiveStep *step) {
    PollStep *poll = (PollStep *)step;
    step->count = 0;
    poll->pause.fire = end_pause;
    poll->time_left = step->planned->details->timeout;
    active_step_ask(step, 1);
}

static void poll_admitted(ActiveStep *step, size_t slots) {
    PollStep *poll = (PollStep *)step;
    poll->deadline = clock_after(clock_now(), poll->time_left);
    active_step_send(step, slots, poll->time_left);
}

static void poll_answered(ActiveStep *step, StepCall *call) {
    PollStep *poll = (PollStep *)step;
    RunContext *run = step->run;
    if (call->refusal.len)
        active_step_fault(step, call->refusal);
    bool is_over = step->cancelled || step->fault || call->checked.result->state != not_yet;
    if (!is_over && step->is_winding_down)
        is_over = step->cancelled = true;
    if (!is_over) {
        step->checker.results->members.count = step->results_before;
        if (!step->task->renews)
            publisher_poll(&run->publisher, step->task->latest_index, call->checked.result,
                           poll->deadline);
        Nanos next = clock_after(clock_now(), step->planned->details->interval);
        timers_set(&run->timers, &poll->pause, next < poll->deadline ? next : poll->deadline);
    }
    bool keeps_earlier = !is_over && poll->last && step_call_error(call).len &&
                         (step_call_error(poll->last).len == 0 ||
                          step_call_final(call)->failure.kind == FAILURE_DEADLINE);
    step_call_free(keeps_earlier ? call : poll->last);
    if (!keeps_earlier)
        poll->last = call;
}

static void fail_at_deadline(const PollStep *poll, StepResult *result) {
    Buffer words = {0};
    buffer_append_text(&words, "until did not hold within ");
    clock_write_exact(&words, poll->base.planned->details->timeout);
    Slice error = step_call_error(poll->last);
    if (error.len)
        buffer_format(&words, ", and no poll got a usable response: %.*s", SLICE_ARG(error));
    result->error = buffer_finish(&words, &result->arena);
}

static void poll_drained(ActiveStep *step) {
    PollStep *poll = (PollStep *)step;
    if (poll->pause.is_set)
        return;
    StepResult *result = step->fault ? NULL : step_call_take_result(poll->last);
    if (result && result->state == not_yet) {
        // Each poll's results were dropped for the next one's.
        const Answer answer = step_call_answer(poll->last);
        results_truncate(step->checker.results, step->results_before);
        checker_give_up(&step->checker, &answer, result);
        active_step_publish_secrets(step);
        fail_at_deadline(poll, result);
    }
    active_step_end(step, result, poll->last);
}

static void poll_cancel(ActiveStep *step) {
    PollStep *poll = (PollStep *)step;
    Timers *timers = &step->run->timers;
    if (timers_cancel(timers, &poll->pause))
        timers_set(timers, &poll->pause, TIMER_SOON);
}

const StepModeOps poll_step_ops = {
    .size = sizeof(PollStep),
    .start = poll_start,
    .admitted = poll_admitted,
    .answered = poll_answered,
    .drained = poll_drained,
    .cancel = poll_cancel,
};
