// A step with `repeat`: many calls, and then one check of them all.
#include "run/step/load.h"

static StepResult *refuse(const ActiveStep *step, const char *key, Assertion control, State state,
                          const char *words) {
    Arena scratch = {0};
    Slice cause = arena_format(&scratch, "`%.*s` %s",
                               SLICE_ARG(slice_trim(expr_facts(control.expr)->source)), words);
    StepResult *fault = control_fault(step->index, key, control.line, cause);
    fault->state = state;
    arena_free(&scratch);
    return fault;
}

// Gives the step its items, which live in the arena, and its count. Or else gives it a fault, and
// returns false.
static bool take_items(ActiveStep *step, Arena *arena) {
    const Assertion over = step->planned->details->over;
    const StepScope scope = step->checker.scope;
    const Evaluation evaluation = {.scope = &scope.scope, .arena = arena};
    Value list;
    Error error;
    if (!control_evaluate(over.expr, VALUE_LIST, &evaluation, &list, &error))
        step->fault = control_fault(step->index, "over", over.line, error.message);
    else if (list.len == 0)
        step->fault =
            refuse(step, "over", over, STATE_FAILED, "is an empty list, so nothing was sent");
    else if (list.len > PLAN_MAX_REPEAT)
        step->fault = refuse(step, "over", over, STATE_ERRORED,
                             "has more elements than the limit of 1,000,000");
    if (step->fault)
        return false;
    step->items = list.items;
    step->count = list.len;
    saved_calls_keep_items(step->task->saved, list);
    return true;
}

// Whether another call follows the step's `previous`. It sets the fault where `while` cannot be
// evaluated, or still holds at `max`. It runs on any thread.
static bool go_on(const ActiveStep *step, Accumulators *accumulators, StepResult **fault) {
    const Assertion condition = step->planned->details->condition;
    StepScope scope = step->checker.scope;
    scope.answer = step->previous;
    scope.responses = step->checker.responses;
    scope.repeat_index = step->started - 1;
    Arena scratch = {0};
    const Evaluation evaluation = {
        .scope = &scope.scope, .arena = &scratch, .accumulators = accumulators};
    Value truth;
    Error error;
    if (!control_evaluate(condition.expr, VALUE_BOOLEAN, &evaluation, &truth, &error))
        *fault = control_fault(step->index, "while", condition.line, error.message);
    else if (truth.boolean && step->started == step->planned->details->count)
        *fault = refuse(step, "while", condition, STATE_FAILED,
                        arena_format(&scratch, "still holds at max, after %u request%s",
                                     step->started, step->started == 1 ? "" : "s")
                            .data);
    arena_free(&scratch);
    return !*fault && truth.boolean;
}

#define MAX_HELD_BODY_BYTES ((size_t)2 << 30)

// What checking one response costs beside its body, in the bytes of a Job's cost.
enum { COST_PER_RESPONSE = 64 };

typedef struct {
    ActiveStep base;
    size_t answered, body_bytes; // of its responses
    size_t max_in_flight;
    StepCall *shown; // the first call that got no response, or broke the contract, or else the last
    StepResult *result;
    Job job;
    Load *load;  // under `for`; else NULL
    Arena arena; // holds the list of `over`, or the accumulators
    // Under `while`:
    StepCall *last; // the latest that got a response, which may be `shown` too
    Answer last_answer;
    Accumulators *accumulators;
    bool has_question;      // `while` is yet to be tried on it
    bool goes_on;           // it held
    StepResult *stop_fault; // it could not be evaluated, or still held at `max`
} RepeatStep;

static void wake_load(Timer *timer) {
    RepeatStep *repeat = CONTAINER_OF(timer, RepeatStep, base.wake);
    load_pace(repeat->load);
    active_step_settle(&repeat->base);
}

static void start_load(RepeatStep *repeat) {
    ActiveStep *step = &repeat->base;
    repeat->load = load_start(step);
    if (repeat->load)
        step->wake.fire = wake_load;
    else
        timers_set(&step->run->timers, &step->wake, TIMER_SOON);
}

static void start(ActiveStep *step) {
    RepeatStep *repeat = (RepeatStep *)step;
    RunContext *run = step->run;
    const Step *planned = step->planned;
    if (planned->details->load) {
        start_load(repeat);
        return;
    }
    bool one_at_a_time =
        planned->mode == STEP_SERIAL || task_context_task(step->task)->details->hold_count > 0;
    repeat->max_in_flight = one_at_a_time ? 1 : run->jobs;
    if (planned->details->over.expr && !take_items(step, &repeat->arena)) {
        saved_calls_discard(step->task->saved);
        timers_set(&run->timers, &step->wake, TIMER_SOON);
        return;
    }
    // A race test races only if its requests leave together.
    size_t slots = step->count <= repeat->max_in_flight ? step->count : 1;
    if (planned->details->condition.expr) {
        step->count = 0;
        repeat->accumulators = accumulators_new(planned->details->condition.expr, &repeat->arena);
    }
    active_step_ask(step, slots);
}

static void ask_for_more(RepeatStep *repeat) {
    ActiveStep *step = &repeat->base;
    if (step->started < step->count && step->started - repeat->answered < repeat->max_in_flight)
        active_step_ask(step, 1);
}

static void admitted(ActiveStep *step, size_t slots) {
    RepeatStep *repeat = (RepeatStep *)step;
    if (repeat->load) {
        load_send(repeat->load, slots);
        return;
    }
    active_step_send(step, slots, step->planned->details->timeout);
    ask_for_more(repeat);
}

static void count_response(RepeatStep *repeat) {
    RunContext *run = repeat->base.run;
    const size_t body_bytes = response_list_body_bytes(repeat->base.checker.responses);
    run->held_body_bytes += body_bytes - repeat->body_bytes;
    repeat->body_bytes = body_bytes;
    repeat->answered++;
    if (run->held_body_bytes > MAX_HELD_BODY_BYTES)
        active_step_fault(&repeat->base, SLICE("the bodies that running steps still need are over "
                                               "the limit of 2 GiB; repeat fewer times"));
}

static void drop_if_unused(const RepeatStep *repeat, StepCall *call) {
    if (call != repeat->shown && call != repeat->last)
        step_call_free(call);
}

static void replace(RepeatStep *repeat, StepCall **place, StepCall *call) {
    StepCall *old = *place;
    *place = call;
    drop_if_unused(repeat, old);
}

// It shows a call that the outputs have: the first with an error, or else the first that is
// suspect, or else the last.
static void answered_under_load(RepeatStep *repeat, StepCall *call) {
    const StepCall *shown = repeat->shown;
    const bool keeps_earlier = shown && (step_call_error(shown).len ||
                                         (load_suspects(shown) && !step_call_error(call).len));
    if (load_count(repeat->load, call) && !keeps_earlier)
        replace(repeat, &repeat->shown, call);
    else
        step_call_free(call);
    load_pace(repeat->load);
}

static void answered(ActiveStep *step, StepCall *call) {
    RepeatStep *repeat = (RepeatStep *)step;
    const Transcript *transcript = step_call_final(call);
    bool had_fault = step->fault != NULL;
    if (transcript) {
        count_response(repeat);
        if (transcript->failure.kind == FAILURE_DECODE || call->refusal.len)
            active_step_fault(step, step_call_error(call));
    }
    if (repeat->load) {
        answered_under_load(repeat, call);
        return;
    }
    if (step_call_error(call).len == 0 || step->planned->mode == STEP_PARALLEL)
        ask_for_more(repeat);

    bool is_the_fault = step->fault && !had_fault;
    bool keeps_earlier = repeat->shown && !is_the_fault &&
                         (step_call_error(repeat->shown).len ||
                          (repeat->shown->checked.visits.has_fault && !step_call_error(call).len));
    repeat->has_question = step->planned->details->condition.expr && transcript &&
                           !step_call_error(call).len && !step->fault;
    if (repeat->has_question)
        replace(repeat, &repeat->last, call);
    if (keeps_earlier)
        drop_if_unused(repeat, call);
    else
        replace(repeat, &repeat->shown, call);
}

static void try_while(Job *job) {
    RepeatStep *repeat = CONTAINER_OF(job, RepeatStep, job);
    repeat->goes_on = go_on(&repeat->base, repeat->accumulators, &repeat->stop_fault);
}

static void obey_while(Job *job) {
    RepeatStep *repeat = CONTAINER_OF(job, RepeatStep, job);
    if (repeat->stop_fault)
        saved_calls_discard(repeat->base.task->saved);
    if (repeat->goes_on)
        active_step_ask(&repeat->base, 1);
    active_step_settle(&repeat->base);
}

static void ask_while(RepeatStep *repeat) {
    repeat->has_question = false;
    repeat->last_answer = step_call_answer(repeat->last);
    repeat->base.previous = &repeat->last_answer;
    repeat->job =
        (Job){try_while, obey_while,
              .cost = transcript_response(repeat->last_answer.transcript)->body.bytes.len};
    worker_post(workers_current(), &repeat->job);
}

// The assertions are judged first, because a page that they refuse may be why the walk ended.
static void add_ending(StepResult *result, const StepResult *ending) {
    if (result->error.len == 0) {
        result->error = arena_copy(&result->arena, ending->error);
        result->error_line = ending->error_line;
    }
    if (result->state == STATE_PASSED)
        result->state = ending->state;
}

static void examine_all(Job *job) {
    RepeatStep *repeat = CONTAINER_OF(job, RepeatStep, job);
    StepResult *result = repeat->result;
    checker_judge_repeat(&repeat->base.checker, repeat->base.items, repeat->base.count, result);
    if (repeat->load)
        load_add_figures(repeat->load, result);
    if (result->state == STATE_CANCELLED)
        return;
    // The shown call has its own place in the block, and this has no other.
    if (repeat->load && load_shortfall(repeat->load))
        add_ending(result, load_shortfall(repeat->load));
    Slice error = repeat->shown ? step_call_error(repeat->shown) : SLICE("");
    if (error.len) {
        const Transcript *final = step_call_final(repeat->shown);
        const bool is_unmet = final && final->failure.kind == FAILURE_UNMET;
        add_ending(result,
                   &(StepResult){.state = is_unmet ? STATE_FAILED : STATE_ERRORED, .error = error});
    }
    if (repeat->stop_fault)
        add_ending(result, repeat->stop_fault);
}

static void finish(Job *job) {
    RepeatStep *repeat = CONTAINER_OF(job, RepeatStep, job);
    repeat->base.run->held_body_bytes -= repeat->body_bytes;
    arena_free(&repeat->arena);
    step_result_free(repeat->stop_fault);
    replace(repeat, &repeat->last, NULL);
    // The figures of a load that was cut short are still worth having.
    if (repeat->load && repeat->base.cancelled) {
        repeat->result->state = STATE_CANCELLED;
        repeat->base.fault = repeat->result;
        repeat->result = NULL;
    }
    load_free(repeat->load);
    active_step_end(&repeat->base, repeat->result, repeat->shown);
}

static void drained(ActiveStep *step) {
    RepeatStep *repeat = (RepeatStep *)step;
    if (repeat->has_question && !step->cancelled) {
        ask_while(repeat);
        return;
    }
    if (repeat->load && load_pace(repeat->load))
        return;
    timers_cancel(&step->run->timers, &step->wake);
    repeat->result = step->fault ? step->fault : step_result_new(step->index);
    step->fault = NULL;
    if (step->cancelled)
        repeat->result->state = STATE_CANCELLED;
    repeat->job = (Job){examine_all, finish,
                        .cost = repeat->body_bytes + repeat->answered * COST_PER_RESPONSE};
    worker_post(workers_current(), &repeat->job);
}

// Between two requests, a load waits for nothing but its time.
static void cancel(ActiveStep *step) {
    const RepeatStep *repeat = (RepeatStep *)step;
    if (repeat->load && !repeat->result)
        timers_set(&step->run->timers, &step->wake, TIMER_SOON);
}

const StepModeOps repeat_step_ops = {
    .size = sizeof(RepeatStep),
    .start = start,
    .admitted = admitted,
    .answered = answered,
    .drained = drained,
    .cancel = cancel,
};
