#include "run/step/active_step.h"

#include <utlist.h>

enum { SCRATCH_WORDS = 1024 };

static Results *task_results(const ActiveStep *step) {
    return task_context_results(step->task);
}

StepScope active_step_scope(const ActiveStep *step) {
    const TaskContext *task = step->task;
    return step_scope_make(task->generation->plan, task->generation->results, task->index);
}

Check active_step_check(const ActiveStep *step, const StepScope *scope, Arena *arena,
                        StepResult *result) {
    return (Check){.step = step->planned,
                   .scope = scope,
                   .evaluation = {.scope = &scope->scope, .arena = arena},
                   .explain_held = step->run->publisher.keep.passed_values,
                   .result = result,
                   .results = task_results(step)};
}

// Results are added in the order of the step's captures, less those that could not be read.
void active_step_publish_secrets(const ActiveStep *step) {
    Results *results = task_results(step);
    for (size_t i = 0; i < results->withheld.count; i++)
        publisher_capture(&step->run->publisher, results->withheld.items[i].capture,
                          results->withheld.items[i].value);
    results_forget_withheld(results);
    const Capture *capture = step->planned->captures;
    for (size_t i = step->results_before; i < results->members.count; i++) {
        while (!slice_equal(capture->name, results->members.items[i].key))
            capture++;
        publisher_capture(&step->run->publisher, capture, results->members.items[i].value);
    }
}

void active_step_digest(StepCall *call) {
    ActiveStep *step = call->step;
    const size_t number = ++step->ended;
    Transcript *transcript = step_call_final(call);
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Answer answer = step_call_answer(call);
    bool needs_tree = (step->driver->examine || step->sifts) &&
                      (step->planned->response_fields & names_with(FIELD_IS_JSON));
    if (answer.type->decompress)
        answer.type->decompress(transcript, number);
    if (answer.type->parse)
        answer.type->parse(transcript, number, &scratch,
                           needs_tree || step->contract ? &answer.body : NULL);
    if (step->contract)
        call->findings = findings_of_call(step->contract, &answer, &scratch);
    StepScope scope = active_step_scope(step);
    if (step->sifts) {
        const Evaluation evaluation = {.scope = &scope.scope, .arena = &scratch};
        call->is_sifted = check_sift(step->planned, &evaluation, &answer);
    } else if (step->driver->examine) {
        scope.answer = &answer;
        call->result = step_result_new(step->index);
        Check check = active_step_check(step, &scope, &scratch, call->result);
        step->driver->examine(call, &check);
    }
    arena_free(&scratch);
}

static Effect effect_of(const Step *step, int code) {
    if (!step->writes)
        return EFFECT_NONE;
    const AnswerType *type = step_kind_answers(step->kind);
    if (type->conflict && code == type->conflict)
        return EFFECT_CONFLICT;
    return code_rule_breaks(&type->success, code) ? EFFECT_NONE : EFFECT_MADE;
}

static void take_answer(ActiveStep *step, StepCall *call) {
    Transcript *final = step_call_final(call);
    step->requests += step->planned->kind->takes_slot ? (uint32_t)call->sent.count : 0;
    for (size_t i = 0; i + 1 < call->sent.count; i++)
        step->retries += call->sent.items[i]->role == ROLE_RETRIED;
    active_step_publish_secrets(step);
    if (final)
        publisher_transcript(&step->run->publisher, step->task->latest_index, step->index, final);
    step->cut_bodies += final && transcript_response(final)->truncated;
    Effect effect = effect_of(step->planned, step_call_answer(call).transcript->outcome.code);
    step->has_made |= effect == EFFECT_MADE;
    step->has_conflict |= effect == EFFECT_CONFLICT;
    recording_add_call(step->task->recording, call->sent.items, call->sent.count);
    if (step->planned->mode != STEP_POLL)
        findings_add(&step->findings, &call->findings, step->planned->mode);
    step->driver->answered(step, call);
}

static void take_unsent(ActiveStep *step, StepCall *call) {
    step->started--;
    if (call->refusal.len)
        active_step_fault(step, call->refusal);
    step_call_free(call);
}

void active_step_take_back(StepCall *call) {
    ActiveStep *step = call->step;
    if (step->planned->kind->takes_slot) {
        slots_release(&step->run->slots, 1);
        worker_release(call->worker);
    }
    DL_DELETE(step->calls, call);
    if (call->sent.count)
        take_answer(step, call);
    else
        take_unsent(step, call);
    active_step_settle(step);
}

static void admit(SlotWaiter *waiter) {
    ActiveStep *step = CONTAINER_OF(waiter, ActiveStep, waiter);
    step->driver->admitted(step, step->asked);
    active_step_settle(step);
}

static void wake(Timer *timer) {
    active_step_settle(CONTAINER_OF(timer, ActiveStep, wake));
}

ActiveStep *active_step_start(const StepModeOps *driver, StepOwner *owner, uint32_t index) {
    ActiveStep *step = memory_zeroed(1, driver->size);
    step->run = owner->task.run;
    step->task = &owner->task;
    step->planned = &task_context_task(&owner->task)->steps[index];
    step->index = index;
    step->driver = driver;
    step->owner = owner;
    step->count = step->planned->count;
    step->contract =
        findings_contract(owner->task.generation->plan, owner->task.index, step->planned);
    step->waiter.admit = admit;
    step->wake.fire = wake;
    step->results_before = task_results(step)->members.count;
    driver->start(step);
    return step;
}

static void publish_stop(ActiveStep *step, const Transcript *request) {
    step->is_stopped = request != NULL;
    publisher_debug(&step->run->publisher, step->task->latest_index,
                    (DebugChange){DEBUG_STOPPED, step->is_stopped, step->index,
                                  request ? transcript_compact(request, true) : NULL});
}

void active_step_resume(ActiveStep *step) {
    if (!step->is_stopped)
        return;
    publish_stop(step, NULL);
    slots_wait(&step->run->slots, &step->waiter);
}

void active_step_cancel(ActiveStep *step) {
    RunContext *run = step->run;
    active_step_resume(step);
    step->cancelled = true;
    for (StepCall *call = step->calls; call; call = call->next)
        step_call_cancel(call);
    if (slots_is_waiting(&step->waiter) && !step->calls)
        timers_set(&run->timers, &step->wake, TIMER_SOON);
    slots_leave(&run->slots, &step->waiter);
    if (step->driver->cancel)
        step->driver->cancel(step);
}

bool active_step_wind_down(ActiveStep *step) {
    if (!step->calls)
        return false;
    step->is_winding_down = true;
    step->cancelled |= slots_is_waiting(&step->waiter);
    slots_leave(&step->run->slots, &step->waiter);
    for (StepCall *call = step->calls; call; call = call->next) {
        if (step_call_awaits_retry(call)) {
            step_call_cancel(call);
            step->cancelled = true;
        }
    }
    return true;
}

bool active_step_progress(const ActiveStep *step, Progress *progress) {
    const Step *planned = step->planned;
    if (step->calls && step->calls->is_away && step->calls->worker != workers_current())
        return false;
    *progress = (Progress){.step = step->index,
                           .doing = planned->mode == STEP_POLL ? DOING_POLL_DELAY : DOING_CHECK,
                           .mode = planned->mode,
                           .sent = step->started,
                           .planned = step->count};
    if (step->calls)
        step_call_describe(step->calls, progress);
    else if (slots_is_waiting(&step->waiter))
        progress->doing = DOING_QUEUED;
    return true;
}

void active_step_fault(ActiveStep *step, Slice words) {
    slots_leave(&step->run->slots, &step->waiter);
    if (step->fault)
        return;
    step->fault = step_result_new(step->index);
    step->fault->state = STATE_ERRORED;
    step->fault->error = arena_copy(&step->fault->arena, words);
}

// The request is rendered once, so what the stop shows is what goes. One that cannot be rendered
// does not stop: the step errors once it has its slot.
static bool stop_before_sending(ActiveStep *step) {
    step->previewed = step_call_new(step, 0);
    if (!step_call_render(step->previewed)) {
        step_call_free(step->previewed);
        step->previewed = NULL;
        return false;
    }
    publish_stop(step, step->previewed->unsent);
    return true;
}

void active_step_ask(ActiveStep *step, size_t slots) {
    step->cancelled |= step->is_winding_down;
    if (step->cancelled || step->fault || slots_is_waiting(&step->waiter))
        return;
    step->asked = slots;
    step->waiter.slots = step->planned->kind->takes_slot ? slots : 0;
    if (step->started > 0 || !step->task->stops || !stop_before_sending(step))
        slots_wait(&step->run->slots, &step->waiter);
}

void active_step_send(ActiveStep *step, size_t slots, Nanos timeout) {
    TaskContext *task = step->task;
    // Calls that share a jar at the same time must share a thread.
    Worker *worker =
        step->planned->kind->takes_slot
            ? workers_assign(step->run->workers, task->worker, slots, task->jar && step->calls)
            : workers_current();
    task->worker = worker;
    StepCall *first = NULL;
    for (StepCall **link = &first; slots > 0; slots--, link = &(*link)->leaves_with) {
        StepCall *call = *link =
            step->previewed ? step->previewed : step_call_new(step, step->started);
        step->previewed = NULL;
        step->started++;
        call->worker = worker;
        call->timeout = timeout;
        DL_APPEND(step->calls, call);
    }
    step_call_send(first);
}

void active_step_settle(ActiveStep *step) {
    if (!step->calls && !slots_is_waiting(&step->waiter))
        step->driver->drained(step);
}

void active_step_end(ActiveStep *step, StepResult *result, StepCall *shown) {
    Publisher *publisher = &step->run->publisher;
    if (step->cancelled || !result) {
        step_result_free(result);
        result = step->fault;
        step->fault = NULL;
    }
    if (!result) {
        result = step_result_new(step->index);
        result->state = STATE_CANCELLED;
    }
    result->mode = step->planned->mode;
    result->calls = step->started;
    result->retries = step->retries;
    result->cut_bodies = step->cut_bodies;
    result->dropped_cookies = cookie_jar_take_dropped(step->task->jar);
    if (shown)
        findings_add(&step->findings, &shown->findings, result->mode);
    findings_conclude(&step->findings, step->contract, step->planned, publisher->keep.passed_steps,
                      result);
    if (shown && step_call_final(shown)) {
        result->shown_call = step_call_final(shown)->call;
        if (result->state != STATE_PASSED || publisher->keep.passed_calls)
            step_result_show(result, shown->sent.items, shown->sent.count);
    }
    if (!step->driver->examine)
        active_step_publish_secrets(step);

    StepOwner *owner = step->owner;
    State state = result->state;
    // A conflict that the step asked for, or that lost a race against its own call, is no warning.
    if (step->has_made)
        owner->task.effect = effect_combine(owner->task.effect, EFFECT_MADE);
    else if (step->has_conflict && state != STATE_PASSED)
        owner->task.effect = EFFECT_CONFLICT;
    uint32_t requests = step->requests;
    bool is_judged = !step->cancelled && (result->error.len == 0 || result->error_line);
    recording_end_step(owner->task.recording, step->results_before, result->retries, is_judged);
    publisher_step(publisher, owner->task.latest_index, result);
    step_call_free(step->previewed);
    step_call_free(shown);
    step_result_free(step->fault);
    free(step);
    owner->step_ended(owner, state, requests);
}
