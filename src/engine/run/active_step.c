#include "run/active_step.h"

#include "exchange/decode.h"
#include "run/render.h"

#include <utlist.h>

enum { SCRATCH_WORDS = 1024 };

static Results *task_results(const ActiveStep *step) {
    return task_context_results(step->caller.task);
}

StepScope active_step_scope(const ActiveStep *step) {
    const TaskContext *task = step->caller.task;
    return step_scope_make(task->generation->plan, task->generation->results, task->index);
}

Check active_step_check(const ActiveStep *step, const StepScope *scope, Arena *arena,
                        StepResult *result) {
    return (Check){.step = step->caller.step,
                   .scope = scope,
                   .evaluation = {.scope = &scope->scope, .arena = arena},
                   .explain_held = step->caller.context->publisher.keep.passed_values,
                   .result = result,
                   .results = task_results(step)};
}

// Results are added in the order of the step's captures, less those that could not be read.
void active_step_publish_secrets(const ActiveStep *step) {
    Results *results = task_results(step);
    for (size_t i = 0; i < results->withheld.count; i++)
        publisher_capture(&step->caller.context->publisher, results->withheld.items[i].capture,
                          results->withheld.items[i].value);
    results_forget_withheld(results);
    const Capture *capture = step->caller.step->captures;
    for (size_t i = step->results_before; i < results->members.count; i++) {
        while (!slice_equal(capture->name, results->members.items[i].key))
            capture++;
        publisher_capture(&step->caller.context->publisher, capture,
                          results->members.items[i].value);
    }
}

static void digest(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    const ActiveStep *step = call->step;
    Exchange *exchange = call_final(&call->call);
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Answer answer = step_call_answer(call);
    bool needs_tree = (step->driver->examine || step->sifts) &&
                      (step->caller.step->response_fields & NAME_BIT(NAME_BODY));
    decode_gzip(exchange, call->number);
    decode_json(exchange, call->number, &scratch,
                needs_tree || step->contract ? &answer.body : NULL);
    if (step->contract)
        call->findings = findings_of_call(step->contract, &answer, &scratch);
    StepScope scope = active_step_scope(step);
    if (step->sifts) {
        const Evaluation evaluation = {.scope = &scope.scope, .arena = &scratch};
        call->is_sifted = check_sift(step->caller.step, &evaluation, &answer);
    } else if (step->driver->examine) {
        scope.answer = &answer;
        call->result = step_result_new(step->caller.step_index);
        Check check = active_step_check(step, &scope, &scratch, call->result);
        step->driver->examine(call, &check);
    }
    arena_free(&scratch);
}

static Effect effect_of(const Step *step, int status) {
    if (step_is_safe(step))
        return EFFECT_NONE;
    return status == 409 ? EFFECT_CONFLICT : status < 400 ? EFFECT_MADE : EFFECT_NONE;
}

static void hand_to_driver(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    ActiveStep *step = call->step;
    RunContext *context = step->caller.context;
    active_step_publish_secrets(step);
    if (call_final(&call->call))
        publisher_exchange(&context->publisher, step->caller.task->latest_index,
                           step->caller.step_index, call_final(&call->call));
    step->cut_bodies += call_final(&call->call) && call_final(&call->call)->response.truncated;
    Effect effect =
        effect_of(step->caller.step, call_answer(&call->call).exchange->response.status);
    step->has_made |= effect == EFFECT_MADE;
    step->has_conflict |= effect == EFFECT_CONFLICT;
    recording_add_call(step->caller.task->recording, call->call.sent.items, call->call.sent.count);
    if (step->caller.step->mode != STEP_POLL)
        findings_add(&step->findings, &call->findings, step->caller.step->mode);
    gate_release(&context->gate, 1);
    DL_DELETE(step->calls, call);
    step->driver->answered(step, call);
    active_step_settle(step);
}

// An expression may convert, parse or hash a body that needs no decoding.
static size_t digest_cost(const Call *call) {
    const Exchange *exchange = call_final(call);
    size_t decoded = decode_cost(exchange);
    bool is_read = call->caller->step->response_fields & NAMES_OF_BODY;
    return !decoded && is_read ? exchange->response.body.bytes.len : decoded;
}

static void end_call(Call *ended) {
    StepCall *call = (StepCall *)ended;
    call->number = ++call->step->ended;
    call->job = (Job){.work = digest, .done = hand_to_driver};
    if (call_final(ended))
        workers_do(ended->caller->context->workers, &call->job, digest_cost(ended));
    else
        hand_to_driver(&call->job);
}

static void admit(GateWaiter *waiter) {
    ActiveStep *step = CONTAINER_OF(waiter, ActiveStep, waiter);
    step->driver->admitted(step, waiter->slots);
    active_step_settle(step);
}

static void wake(Timer *timer) {
    active_step_settle(CONTAINER_OF(timer, ActiveStep, wake));
}

ActiveStep *active_step_start(const StepDriver *driver, StepOwner *owner, uint32_t index) {
    ActiveStep *step = memory_zeroed(1, driver->size);
    step->caller = (Caller){.context = owner->task.run,
                            .task = &owner->task,
                            .step = &task_context_task(&owner->task)->steps[index],
                            .step_index = index,
                            .ended = end_call};
    step->driver = driver;
    step->owner = owner;
    step->count = step->caller.step->count;
    step->contract =
        findings_contract(owner->task.generation->plan, owner->task.index, step->caller.step);
    step->waiter.admit = admit;
    step->wake.fire = wake;
    step->results_before = task_results(step)->members.count;
    driver->start(step);
    return step;
}

static void publish_stop(ActiveStep *step, const Exchange *request) {
    step->is_stopped = request != NULL;
    publisher_debug(&step->caller.context->publisher, step->caller.task->latest_index,
                    (DebugChange){DEBUG_STOPPED, step->is_stopped, step->caller.step_index,
                                  request ? exchange_compact(request, true) : NULL});
}

void active_step_resume(ActiveStep *step) {
    if (!step->is_stopped)
        return;
    publish_stop(step, NULL);
    gate_wait(&step->caller.context->gate, &step->waiter);
}

void active_step_cancel(ActiveStep *step) {
    RunContext *context = step->caller.context;
    active_step_resume(step);
    step->cancelled = true;
    for (StepCall *call = step->calls; call; call = call->next)
        call_cancel(&call->call);
    if (gate_is_waiting(&step->waiter) && !step->calls)
        timers_set(&context->timers, &step->wake, 0);
    gate_leave(&context->gate, &step->waiter);
    if (step->driver->cancel)
        step->driver->cancel(step);
}

static Doing doing_of(const Call *call) {
    return call->in_flight      ? DOING_REQUEST
           : call->timer.is_set ? DOING_RETRY_DELAY
           : call->parked_at    ? DOING_QUEUED
                                : DOING_CHECK;
}

bool active_step_wind_down(ActiveStep *step) {
    if (!step->calls)
        return false;
    step->caller.is_winding_down = true;
    step->cancelled |= gate_is_waiting(&step->waiter);
    gate_leave(&step->caller.context->gate, &step->waiter);
    for (StepCall *call = step->calls; call; call = call->next) {
        if (call_awaits_retry(&call->call)) {
            call_cancel(&call->call);
            step->cancelled = true;
        }
    }
    return true;
}

Progress active_step_progress(const ActiveStep *step) {
    const Step *planned = step->caller.step;
    Progress progress = {.step = step->caller.step_index,
                         .doing = planned->mode == STEP_POLL ? DOING_POLL_DELAY : DOING_CHECK,
                         .mode = planned->mode,
                         .sent = step->started,
                         .planned = step->count};
    if (step->calls)
        progress.doing = doing_of(&step->calls->call);
    else if (gate_is_waiting(&step->waiter))
        progress.doing = DOING_QUEUED;
    if (step->calls && step->calls->call.in_flight)
        progress.activity = http_activity(&step->calls->call.http);
    return progress;
}

void active_step_fault(ActiveStep *step, Slice words) {
    gate_leave(&step->caller.context->gate, &step->waiter);
    if (step->fault)
        return;
    step->fault = step_result_new(step->caller.step_index);
    step->fault->state = STATE_ERRORED;
    step->fault->error = arena_copy(&step->fault->arena, words);
}

// A call that has its first exchange and is not yet started, with the error if it cannot be sent.
static bool render_call(const ActiveStep *step, uint32_t index, StepCall **rendered, Error *error) {
    StepCall *call = *rendered = MEMORY_NEW(StepCall);
    call->call.next = exchange_new();
    call->call.next->call = index;
    StepScope scope = active_step_scope(step);
    scope.repeat_index = index;
    scope.item = step->items ? &step->items[index] : NULL;
    scope.previous = step->previous;
    return render_request(call->call.next, &step->caller.step->request, &scope.scope,
                          step->caller.task->jar, &step->caller.context->publisher.finder, error);
}

// The request is rendered once, so what the stop shows is what goes. One that cannot be rendered
// does not stop: the step errors at the gate.
static bool stop_before_sending(ActiveStep *step) {
    Error error;
    if (!render_call(step, 0, &step->previewed, &error)) {
        step_call_free(step->previewed);
        step->previewed = NULL;
        return false;
    }
    publisher_credentials(&step->caller.context->publisher, step->previewed->call.next);
    publish_stop(step, step->previewed->call.next);
    return true;
}

void active_step_ask(ActiveStep *step, size_t slots) {
    step->cancelled |= step->caller.is_winding_down;
    if (step->cancelled || step->fault || gate_is_waiting(&step->waiter))
        return;
    step->waiter.slots = slots;
    if (step->started > 0 || !step->caller.task->stops || !stop_before_sending(step))
        gate_wait(&step->caller.context->gate, &step->waiter);
}

static StepCall *next_call(ActiveStep *step, uint32_t index) {
    StepCall *call = step->previewed;
    step->previewed = NULL;
    Error error;
    if (!call && !render_call(step, index, &call, &error))
        active_step_fault(step, error.message);
    call->step = step;
    return call;
}

void active_step_send(ActiveStep *step, size_t slots, Nanos deadline) {
    StepCall *rendered = NULL;
    for (uint32_t i = 0; i < slots && !step->fault; i++) {
        StepCall *call = next_call(step, step->started + i);
        DL_APPEND(rendered, call);
    }
    for (StepCall *call = rendered, *next = NULL; call; call = next) {
        next = call->next;
        if (step->fault) {
            step_call_free(call);
            continue;
        }
        DL_APPEND(step->calls, call);
        step->started++;
        call_start(&call->call, &step->caller, call->call.next, deadline);
    }
    if (step->fault)
        gate_release(&step->caller.context->gate, slots);
}

void active_step_settle(ActiveStep *step) {
    if (!step->calls && !gate_is_waiting(&step->waiter))
        step->driver->drained(step);
}

void active_step_end(ActiveStep *step, StepResult *result, StepCall *shown) {
    Publisher *publisher = &step->caller.context->publisher;
    if (step->cancelled || !result) {
        step_result_free(result);
        result = step->fault;
        step->fault = NULL;
    }
    if (!result) {
        result = step_result_new(step->caller.step_index);
        result->state = STATE_CANCELLED;
    }
    result->mode = step->caller.step->mode;
    result->calls = step->started;
    result->retries = step->caller.retries;
    result->cut_bodies = step->cut_bodies;
    result->dropped_cookies = cookie_jar_take_dropped(step->caller.task->jar);
    if (shown)
        findings_add(&step->findings, &shown->findings, result->mode);
    findings_conclude(&step->findings, step->contract, step->caller.step,
                      publisher->keep.passed_steps, result);
    if (shown && call_final(&shown->call)) {
        result->shown_call = call_final(&shown->call)->call;
        if (result->state != STATE_PASSED || publisher->keep.passed_calls)
            step_result_show(result, shown->call.sent.items, shown->call.sent.count);
    }
    if (!step->driver->examine)
        active_step_publish_secrets(step);

    StepOwner *owner = step->owner;
    State state = result->state;
    // A 409 that the step asked for, or that lost a race against its own call, is no warning.
    if (step->has_made)
        owner->task.effect = effect_combine(owner->task.effect, EFFECT_MADE);
    else if (step->has_conflict && state != STATE_PASSED)
        owner->task.effect = EFFECT_CONFLICT;
    uint32_t requests = step->caller.requests;
    bool is_judged = !step->cancelled && (result->error.len == 0 || result->error_line);
    recording_end_step(owner->task.recording, step->results_before, result->retries, is_judged);
    publisher_step(publisher, owner->task.latest_index, result);
    step_call_free(step->previewed);
    step_call_free(shown);
    step_result_free(step->fault);
    free(step);
    owner->step_ended(owner, state, requests);
}
