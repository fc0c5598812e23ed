#include "run/step/active_step.h"

#include "run/background.h"
#include "run/step/flow_run.h"

#include <utlist.h>

enum { SCRATCH_WORDS = 1024 };

// Results are added in the order of the step's captures, less those that could not be read.
void active_step_publish_secrets(const ActiveStep *step) {
    Results *results = step->checker.results;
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

// A user who came at the planned time would have waited this long too. Without it, a server that
// stalls would slow only the few requests in flight, and hardly move a percentile.
static void count_hold_up(Transcript *transcript, Nanos held_up) {
    Timing *timing = &transcript->timing;
    timing->started -= held_up;
    timing->phases[PHASE_TOTAL] += held_up;
    if (timing->connects && timing->phases[PHASE_TTFB] != PHASE_NOT_APPLICABLE)
        timing->phases[PHASE_TTFB] += held_up;
    for (size_t i = 0; i < transcript->part_count; i++)
        transcript->parts[i].at += transcript->parts[i].at ? held_up : 0;
    Buffer words = {0};
    clock_write_measured(&words, held_up);
    buffer_append_text(&words, " for a request slot, which counts in ttfb and total");
    transcript_add_note(transcript, SLICE("waited"), buffer_finish(&words, &transcript->arena));
}

void active_step_examine(StepCall *call) {
    ActiveStep *step = call->step;
    const size_t number = ++step->ended;
    Transcript *transcript = step_call_final(call);
    if (call->held_up)
        count_hold_up(transcript, call->held_up);
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    Answer answer = step_call_answer(call);
    if (answer.type->decompress)
        answer.type->decompress(transcript, number);
    if (answer.type->parse)
        answer.type->parse(transcript, number, &scratch,
                           step->checker.needs_tree ? &answer.body : NULL);
    call->checked = checker_examine(&step->checker, &answer, step_call_error(call), &scratch);
    arena_free(&scratch);
}

static Effect effect_of(const Step *step, int code) {
    if (!step->details->writes)
        return EFFECT_NONE;
    const AnswerType *type = step_kind_answers(step->kind);
    if (type->conflict && code == type->conflict)
        return EFFECT_CONFLICT;
    return code_rule_breaks(&type->success, code) ? EFFECT_NONE : EFFECT_MADE;
}

// Whether the call was sent and got no answer, so that nobody knows what it did.
static bool is_unanswered(const Transcript *sent) {
    const FailureKind failure = sent->failure.kind;
    return !sent->outcome.came && sent->failure.activity >= ACTIVITY_WRITING &&
           (sent->timing.connects || failure == FAILURE_DEADLINE || failure == FAILURE_CANCELLED);
}

void active_step_publish(const ActiveStep *step, Transcript *transcript) {
    publisher_settle(&step->run->publisher, transcript);
    if (!step->samples)
        renewal_route_transcript(step->task, step->index, transcript);
}

static void take_answer(ActiveStep *step, StepCall *call) {
    Transcript *final = step_call_final(call);
    step->requests += step->planned->kind->takes_slot ? (uint32_t)call->sent.count : 0;
    for (size_t i = 0; i + 1 < call->sent.count; i++)
        step->retries += call->sent.items[i]->role == ROLE_RETRIED;
    active_step_publish_secrets(step);
    const Answer answer = step_call_answer(call);
    if (final) {
        background_adopt(step->task, step->index, final);
        active_step_publish(step, final);
        checker_add(&step->checker, &answer, &call->checked);
    }
    Effect effect = effect_of(step->planned, answer.transcript->outcome.code);
    step->has_made |= effect == EFFECT_MADE;
    step->may_have_made |= effect == EFFECT_MADE && is_unanswered(answer.transcript);
    step->has_conflict |= effect == EFFECT_CONFLICT;
    saved_calls_add(step->task->saved, call->sent.items, call->sent.count);
    step->ops->answered(step, call);
}

static void take_unsent(ActiveStep *step, StepCall *call) {
    step->started--;
    if (call->refusal.len)
        active_step_fault(step, call->refusal);
    step_call_free(call);
}

void active_step_take_back(StepCall *call) {
    ActiveStep *step = call->step;
    step_call_release_slot(call);
    DL_DELETE(step->calls, call);
    if (call->sent.count)
        take_answer(step, call);
    else
        take_unsent(step, call);
    active_step_settle(step);
}

StepScope active_step_scope(const ActiveStep *step, uint32_t call, const Credentials *credentials) {
    StepScope scope = step->checker.scope;
    scope.repeat_index = call;
    scope.item = step->items ? &step->items[call] : NULL;
    scope.previous = step->previous;
    if (credentials)
        credentials_enter_scope(credentials, &scope);
    return scope;
}

bool active_step_is_waiting(const ActiveStep *step) {
    return slots_is_waiting(&step->waiter) || step->login_waiter.renewal;
}

void active_step_stop_waiting(ActiveStep *step) {
    slots_leave(&step->run->slots, &step->waiter);
    renewal_leave(&step->login_waiter);
}

static void resume_after_renewal(RenewalWaiter *waiter) {
    ActiveStep *step = waiter->step;
    if (step->fault)
        active_step_settle(step);
    else
        slots_wait_first(&step->run->slots, &step->waiter);
}

// A login may fall due while the step waits for its slots, so that is decided once it has them.
static void admit(SlotWaiter *waiter) {
    ActiveStep *step = CONTAINER_OF(waiter, ActiveStep, waiter);
    if (step->task->leases && renewal_await(&step->login_waiter, step->started)) {
        slots_release(&step->run->slots, waiter->slots);
        return;
    }
    step->ops->admitted(step, step->asked);
    active_step_settle(step);
}

static void wake(Timer *timer) {
    active_step_settle(CONTAINER_OF(timer, ActiveStep, wake));
}

ActiveStep *active_step_start(const StepModeOps *ops, StepOwner *owner, uint32_t index) {
    ActiveStep *step = memory_zeroed(1, ops->size);
    step->run = owner->task.run;
    step->task = &owner->task;
    step->planned = &task_context_task(&owner->task)->steps[index];
    step->index = index;
    step->ops = ops;
    step->owner = owner;
    step->count = step->planned->details->count;
    step->checker = checker_start(task_context_scope(step->task), index,
                                  task_context_results(step->task), step->run->publisher.keep);
    step->waiter.admit = admit;
    // The request that waits for a renewal was let go already.
    step->waiter.passes_closed = step->passes_pause = step->task->renews != NULL;
    step->login_waiter = (RenewalWaiter){resume_after_renewal, .step = step};
    step->wake.fire = wake;
    step->results_before = step->checker.results->members.count;
    ops->start(step);
    return step;
}

static void publish_stop(ActiveStep *step, const Transcript *request) {
    step->is_stopped = request != NULL;
    step->task->stopped += step->is_stopped ? -clock_now() : clock_now();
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
    if (active_step_is_waiting(step) && !step->calls && !step->hosted)
        timers_set(&run->timers, &step->wake, TIMER_SOON);
    active_step_stop_waiting(step);
    if (step->ops->cancel)
        step->ops->cancel(step);
}

bool active_step_wind_down(ActiveStep *step) {
    if (!step->calls || !step->planned->kind->takes_slot)
        return false;
    step->is_winding_down = true;
    step->cancelled |= active_step_is_waiting(step);
    active_step_stop_waiting(step);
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
    if (step->task->renews ||
        (step->calls && step->calls->is_away && step->calls->worker != workers_current()))
        return false;
    *progress = (Progress){.step = step->index,
                           .doing = planned->mode == STEP_POLL ||
                                            (planned->details->load && step->wake.is_set)
                                        ? DOING_POLL_DELAY
                                        : DOING_CHECK,
                           .mode = planned->mode,
                           .sent = step->started,
                           .planned = step->count};
    if (step->calls)
        step_call_describe(step->calls, progress);
    else if (slots_is_waiting(&step->waiter))
        progress->doing = DOING_QUEUED;
    else if (step->login_waiter.renewal || step->hosted)
        progress->doing = DOING_RENEWAL;
    return true;
}

void active_step_fault(ActiveStep *step, Slice words) {
    active_step_stop_waiting(step);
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
    if (step->cancelled || step->fault || active_step_is_waiting(step))
        return;
    step->asked = slots;
    step->waiter.slots = step->planned->kind->takes_slot ? slots : 0;
    if (step->started > 0 || !step->task->stops || !stop_before_sending(step))
        slots_wait(&step->run->slots, &step->waiter);
}

// The checks read the token that was sent. Calls in flight read the scope without the lock.
static void follow_renewals(ActiveStep *step) {
    const Credentials *credentials = leases_credentials(step->task->leases);
    if (!step->calls)
        credentials_enter_scope(credentials, &step->checker.scope);
    if (step->previewed && step->previewed->credentials != credentials) {
        step_call_free(step->previewed);
        step->previewed = NULL;
    }
}

void active_step_send(ActiveStep *step, size_t slots, Nanos timeout) {
    TaskContext *task = step->task;
    if (task->leases)
        follow_renewals(step);
    // Calls that share a jar at the same time must share a thread.
    const bool must_stay = task->stays || (task->jar && step->calls);
    Worker *worker = task->stays ? task->worker : workers_current();
    if (step->planned->kind->takes_slot)
        worker = workers_assign(step->run->workers, task->worker, slots, must_stay);
    task->worker = worker;
    task->stays |= step->planned->details->opens.len || step->planned->kind->keeps_resources;
    StepCall *first = NULL;
    for (StepCall **link = &first; slots > 0; slots--, link = &(*link)->leaves_with) {
        StepCall *call = *link =
            step->previewed ? step->previewed : step_call_new(step, step->started);
        step->previewed = NULL;
        step->started++;
        call->worker = worker;
        call->has_slot = step->planned->kind->takes_slot;
        call->timeout = timeout;
        call->held_up = step->held_up;
        DL_APPEND(step->calls, call);
    }
    step_call_send(first);
}

void active_step_settle(ActiveStep *step) {
    if (!step->calls && !active_step_is_waiting(step) && !step->hosted)
        step->ops->drained(step);
}

static void note_logins(ActiveStep *step, StepResult *result, const StepCall *shown) {
    if (result->valid_for)
        leases_note_validity(step->task->leases,
                             step_call_final(shown)->timing.started + step->run->publisher.began,
                             result->valid_for);
    const size_t count = step->renewals.logins.count;
    if (count == 0)
        return;
    Renewed *renewed = ARENA_COPY_ARRAY(&result->arena, step->renewals.logins.items, count);
    for (size_t i = 0; i < count; i++)
        renewed[i].login = arena_copy(&result->arena, renewed[i].login);
    result->renewed = renewed;
    result->renewed_count = count;
    renewals_free(&step->renewals);
}

void active_step_end(ActiveStep *step, StepResult *result, StepCall *shown) {
    if (step->cancelled || !result) {
        step_result_free(result);
        result = step->fault;
        step->fault = NULL;
    }
    if (!result) {
        result = step_result_new(step->index);
        result->state = STATE_CANCELLED;
    }
    flow_run_check_resources(step->task, result);
    result->calls = step->started;
    result->retries = step->retries;
    result->dropped_cookies = cookie_jar_take_dropped(step->task->jar);
    if (step->task->leases)
        note_logins(step, result, shown);
    // The fault of a renewal shows that one's call.
    if (shown && !result->shown_count)
        checker_finish(&step->checker, &shown->checked, shown->sent.items, shown->sent.count,
                       result);
    else
        checker_finish(&step->checker, NULL, NULL, 0, result);
    if (step_mode_repeats(result->mode))
        active_step_publish_secrets(step);
    if (!step->task->renews)
        background_show_beside(step->run, result);

    StepOwner *owner = step->owner;
    State state = result->state;
    // A conflict that the step asked for, or that lost a race against its own call, is no warning.
    if (step->has_made)
        owner->task.effect = effect_combine(owner->task.effect, EFFECT_MADE);
    else if (step->has_conflict && state != STATE_PASSED)
        owner->task.effect = EFFECT_CONFLICT;
    if (step->may_have_made && step->planned->details->undo)
        task_context_results(&owner->task)->had_expected_code = true;
    uint32_t requests = step->requests;
    bool is_judged = !step->cancelled && (result->error.len == 0 || result->error_line);
    saved_calls_end_step(owner->task.saved, step->results_before, result->retries, is_judged);
    renewal_route_step(&owner->task, result);
    step_call_free(step->previewed);
    step_call_free(shown);
    step_result_free(step->fault);
    free(step);
    owner->step_ended(owner, state, requests);
}
