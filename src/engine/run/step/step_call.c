#include "run/step/step_call.h"

#include "base/system.h"
#include "plan/format/format.h"
#include "run/step/active_step.h"

#include <utlist.h>

static const StepKind *kind_of(const StepCall *call) {
    return call->step->planned->kind;
}

static Transcript *last_sent(const StepCall *call) {
    return call->sent.items[call->sent.count - 1];
}

// On its worker, without the lock.

static Transcript *prepare_next(StepCall *call) {
    call->unsent = transcript_new(call->step->planned->kind->key->name);
    call->unsent->call = call->index;
    call->unsent->max_body = call->step->planned->details->max_body;
    return call->unsent;
}

bool step_call_render(StepCall *call) {
    const ActiveStep *step = call->step;
    call->scope = active_step_scope(step, call->index, call->credentials);
    if (call->credentials)
        credentials_enter_jar(call->credentials, call->call.jar);
    call->draws.count = 0;
    Error error;
    bool is_rendered =
        call_render(kind_of(call), &call->call, &call->scope.scope, prepare_next(call), &error);
    publisher_credentials(&step->run->publisher, call->unsent);
    if (!is_rendered)
        call->refusal = error.message;
    return is_rendered;
}

static void start(StepCall *call) {
    VECTOR_PUSH(&call->sent, call->unsent);
    call->call.transcript = call->unsent;
    call->unsent = NULL;
    call->in_flight = true;
    kind_of(call)->start(worker_client(call->worker, kind_of(call)), &call->call);
}

static void come_back(Job *job);

static void start_all(Job *job) {
    StepCall *first = CONTAINER_OF(job, StepCall, job);
    ActiveStep *step = first->step;
    bool can_send = !step->cannot_render;
    for (StepCall *call = first; call && can_send; call = call->leaves_with)
        can_send = call->unsent || step_call_render(call);
    if (!can_send)
        step->cannot_render = true;
    Nanos deadline = clock_after(clock_now(), first->timeout);
    for (StepCall *call = first; call; call = call->leaves_with) {
        call->call.deadline = deadline;
        if (can_send) {
            start(call);
        } else {
            call->job = (Job){.done = come_back};
            worker_post_own(call->worker, &call->job);
        }
    }
}

static void start_next(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    publisher_credentials(&call->step->run->publisher, call->unsent);
    start(call);
}

static void give_up(Job *job);

static void start_with_new_credentials(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    transcript_release(call->unsent);
    if (step_call_render(call)) {
        start(call);
        return;
    }
    call->job = (Job){.done = give_up};
    worker_post_own(call->worker, &call->job);
}

static void cancel_in_flight(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, cancellation);
    if (call->in_flight)
        kind_of(call)->cancel(worker_client(call->worker, kind_of(call)), &call->call);
}

static bool retry_covers(const Step *step, const Transcript *transcript) {
    const AnswerType *type = step_kind_answers(step->kind);
    FailureKind failure = transcript->failure.kind;
    int code = transcript->outcome.code;
    if (failure == FAILURE_CONNECT)
        return step->details->retry.on_connect;
    bool is_named =
        step->details->retry.on_5xx && code >= type->retried_from && code < type->retried_end;
    for (size_t i = 0; i < step->details->retry.code_count; i++)
        is_named |= step->details->retry.codes[i] == code;
    return is_named && failure != FAILURE_DEADLINE;
}

static bool plan_retry(StepCall *call, Transcript *transcript) {
    const Retry *retry = &call->step->planned->details->retry;
    if (call->attempts >= retry->attempts || call->step->is_winding_down ||
        !retry_covers(call->step->planned, transcript))
        return false;
    Nanos delay = retry->delay;
    for (uint32_t i = 1; i < call->attempts && delay > 0 && delay < NANOS_NEVER; i++)
        delay = clock_after(delay, delay);
    const AnswerType *type = step_kind_answers(kind_of(call));
    Nanos asked = type->retry_after ? type->retry_after(transcript) : 0;
    call->retry_at = clock_after(clock_now(), asked > delay ? asked : delay);
    if (call->retry_at >= call->call.deadline) {
        if (asked > delay)
            transcript_add_note(transcript, SLICE("not retried"),
                                SLICE("Retry-After is past the step's timeout"));
        return false;
    }
    call->attempts++;
    transcript->role = ROLE_RETRIED;
    kind_of(call)->repeat(&call->call, prepare_next(call));
    return true;
}

static bool plan_answer(StepCall *call, Transcript *transcript) {
    const StepKind *kind = kind_of(call);
    if (transcript->failure.kind != FAILURE_NONE || !kind->is_challenged ||
        !kind->is_challenged(&call->call))
        return false;
    Error error;
    if (!kind->meet_challenge(&call->call, prepare_next(call), &error)) {
        call->refusal = error.message;
        return false;
    }
    transcript->role = ROLE_CHALLENGE;
    return true;
}

static bool plan_hop(StepCall *call, Transcript *transcript) {
    const StepKind *kind = kind_of(call);
    if (transcript->failure.kind != FAILURE_NONE || !kind->leads_on || !kind->leads_on(&call->call))
        return false;
    VECTOR_PUSH(&call->hops, transcript);
    Error error;
    if (!kind->follow(&call->call, call->hops.items, call->hops.count, prepare_next(call),
                      &error)) {
        call->hops.count--;
        call->refusal = error.message;
        return false;
    }
    transcript->role = ROLE_REDIRECT;
    return true;
}

// Nothing reads the body of a hop or a retried attempt, but it is shown, and scrubbed, as text.
static void decode_passed_over(Job *job) {
    const StepCall *call = CONTAINER_OF(job, StepCall, job);
    const AnswerType *type = step_kind_answers(kind_of(call));
    if (type->decompress)
        type->decompress(last_sent(call), call->index + 1);
    publisher_response_secrets(&call->step->run->publisher, last_sent(call));
}

static void examine(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    active_step_examine(call);
    publisher_response_secrets(&call->step->run->publisher, last_sent(call));
}

static void end_attempt(Call *ended) {
    StepCall *call = CONTAINER_OF(ended, StepCall, call);
    Transcript *transcript = last_sent(call);
    call->in_flight = false;
    bool goes_on = !call->cancelled && (plan_answer(call, transcript) ||
                                        plan_retry(call, transcript) || plan_hop(call, transcript));
    const AnswerType *type = step_kind_answers(kind_of(call));
    size_t cost = type->decode_cost ? type->decode_cost(transcript) : 0;
    // A body that needs no decoding is still searched for secrets, and may be parsed or hashed.
    if (!cost)
        cost = transcript_response(transcript)->body.bytes.len;
    call->job = (Job){goes_on ? decode_passed_over : examine, come_back, .cost = cost};
    worker_post_own(call->worker, &call->job);
}

// With the lock.

static void send_away(StepCall *call, void (*work)(Job *job)) {
    call->is_away = true;
    call->job = (Job){.work = work};
    worker_post(call->worker, &call->job);
}

void step_call_send(StepCall *first) {
    for (StepCall *call = first->leaves_with; call; call = call->leaves_with)
        call->is_away = true;
    send_away(first, start_all);
}

static bool is_paused(const StepCall *call) {
    return call->step->run->slots.is_closed && !call->step->passes_pause && !call->cancelled;
}

static void give_up(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    call->is_away = false;
    worker_withdraw(&call->cancellation);
    active_step_fault(call->step, call->refusal);
    active_step_take_back(call);
}

void step_call_release_slot(StepCall *call) {
    if (!call->has_slot)
        return;
    call->has_slot = false;
    slots_release(&call->step->run->slots, 1);
    worker_release(call->worker);
}

static void go_on(StepCall *call);

static void take_slot_again(SlotWaiter *waiter) {
    StepCall *call = CONTAINER_OF(waiter, StepCall, slot_waiter);
    call->has_slot = true;
    workers_assign(call->step->run->workers, call->worker, 1, true);
    call->call.deadline = clock_after(call->call.deadline, clock_now() - call->released_at);
    go_on(call);
}

static void resume_after_renewal(RenewalWaiter *waiter) {
    StepCall *call = CONTAINER_OF(waiter, StepCall, login_waiter);
    if (call->step->fault) {
        active_step_take_back(call);
        return;
    }
    call->slot_waiter = (SlotWaiter){take_slot_again, 1, .passes_closed = call->step->passes_pause};
    slots_wait_first(&call->step->run->slots, &call->slot_waiter);
}

static void retry_with_logins(StepCall *call) {
    ActiveStep *step = call->step;
    if (renewal_await(&call->login_waiter, call->index)) {
        step_call_release_slot(call);
        call->released_at = clock_now();
        return;
    }
    const Credentials *credentials = leases_credentials(step->task->leases);
    const bool is_renewed = credentials != call->credentials;
    call->credentials = credentials;
    if (step->calls == call && !call->next)
        credentials_enter_scope(credentials, &step->checker.scope);
    send_away(call, is_renewed ? start_with_new_credentials : start_next);
}

// The retry of a hop is not rendered again, which would send the first request of the chain.
static void go_on(StepCall *call) {
    if (call->cancelled) {
        active_step_take_back(call);
    } else if (is_paused(call)) {
        call->parked_at = clock_now();
        DL_APPEND2(call->step->run->parked, call, parked_prev, parked_next);
    } else if (call->credentials && step_call_awaits_retry(call) && call->hops.count == 0) {
        retry_with_logins(call);
    } else {
        send_away(call, start_next);
    }
}

static void end_delay(Timer *timer) {
    go_on(CONTAINER_OF(timer, StepCall, timer));
}

static void come_back(Job *job) {
    StepCall *call = CONTAINER_OF(job, StepCall, job);
    ActiveStep *step = call->step;
    call->is_away = false;
    worker_withdraw(&call->cancellation);
    if (call->sent.count == 0 || step_call_final(call)) {
        active_step_take_back(call);
        return;
    }
    active_step_publish(step, last_sent(call));
    if (step_call_awaits_retry(call) && step->is_winding_down)
        call->cancelled = step->cancelled = true;
    if (step_call_awaits_retry(call) && !call->cancelled)
        timers_set(&step->run->timers, &call->timer, call->retry_at);
    else
        go_on(call);
}

static void unpark(StepCall *call) {
    RunContext *run = call->step->run;
    DL_DELETE2(run->parked, call, parked_prev, parked_next);
    call->call.deadline = clock_after(call->call.deadline, clock_now() - call->parked_at);
    call->parked_at = 0;
    timers_set(&run->timers, &call->timer, TIMER_SOON);
}

void step_call_unpark_all(RunContext *run) {
    for (StepCall *call = run->parked, *next = NULL; call; call = next) {
        next = call->parked_next;
        if (!is_paused(call))
            unpark(call);
    }
}

void step_call_cancel(StepCall *call) {
    if (atomic_exchange(&call->cancelled, true))
        return;
    renewal_leave(&call->login_waiter);
    slots_leave(&call->step->run->slots, &call->slot_waiter);
    if (call->is_away)
        worker_post(call->worker, &call->cancellation);
    else if (call->parked_at)
        unpark(call);
    else
        timers_set(&call->step->run->timers, &call->timer, TIMER_SOON);
}

// A retry with a new token must be the same request otherwise, with the same Idempotency-Key.
static void prepare_for_logins(StepCall *call) {
    call->credentials = leases_credentials(call->step->task->leases);
    if (call->step->planned->details->retry.attempts == 1)
        return;
    call->login_waiter = (RenewalWaiter){resume_after_renewal, .step = call->step};
    random_fill(call->seed, sizeof call->seed);
    call->draws.seed = (Slice){call->seed, sizeof call->seed};
    call->call.draws = &call->draws;
    call->call.now = clock_wall();
}

StepCall *step_call_new(ActiveStep *step, uint32_t index) {
    const Step *planned = step->planned;
    // Whoever is given the transcripts may evaluate other expressions on them, as may `previous`.
    bool may_read_all = planned->details->condition.expr || step->run->publisher.keep.transcripts;
    StepCall *call = memory_alloc(sizeof *call);
    *call = (StepCall){
        .step = step,
        .timer.fire = end_delay,
        .cancellation.work = cancel_in_flight,
        .call = {.spec = planned->spec,
                 .fields = may_read_all ? ~(NameSet)0 : planned->details->response_fields,
                 .jar = step->task->jar,
                 .secrets = &step->run->publisher.finder,
                 .opens = planned->details->opens,
                 .resources = &step->task->resources,
                 .ended = end_attempt},
        .index = index,
        .attempts = 1};
    if (step->task->leases)
        prepare_for_logins(call);
    return call;
}

void step_call_free(StepCall *call) {
    if (!call)
        return;
    for (size_t i = 0; i < call->sent.count; i++)
        transcript_release(call->sent.items[i]);
    transcript_release(call->unsent);
    VECTOR_FREE(&call->sent);
    VECTOR_FREE(&call->hops);
    step_result_free(call->checked.result);
    visits_free(&call->checked.visits);
    free(call);
}

bool step_call_awaits_retry(const StepCall *call) {
    return !call->is_away && last_sent(call)->role == ROLE_RETRIED;
}

// Gives the progress a snapshot only if the call has moved on since the last one.
static void take_snapshot(StepCall *call, Progress *progress) {
    Transcript *snapshot = transcript_compact(last_sent(call), true);
    snapshot->timing.deadline = call->call.deadline;
    progress->activity = kind_of(call)->snapshot(&call->call, snapshot);
    struct Sample now = {call->sent.count, progress->activity, snapshot->part_count};
    for (size_t i = 0; i < snapshot->part_count; i++)
        now.arrived += snapshot->parts[i].fields.count + snapshot->parts[i].body.size +
                       (size_t)snapshot->parts[i].at;
    if (memcmp(&now, &call->sampled, sizeof now) != 0)
        progress->snapshot = snapshot;
    else
        transcript_release(snapshot);
    call->sampled = now;
}

void step_call_describe(StepCall *call, Progress *progress) {
    if (call->login_waiter.renewal)
        progress->doing = DOING_RENEWAL;
    else if (!call->is_away)
        progress->doing = call->parked_at || slots_is_waiting(&call->slot_waiter)
                              ? DOING_QUEUED
                              : DOING_RETRY_DELAY;
    else
        progress->doing = call->in_flight ? DOING_REQUEST : DOING_CHECK;
    if (progress->doing == DOING_REQUEST)
        take_snapshot(call, progress);
}

Transcript *step_call_final(const StepCall *call) {
    return last_sent(call)->role == ROLE_FINAL ? last_sent(call) : NULL;
}

Answer step_call_answer(const StepCall *call) {
    const ActiveStep *step = call->step;
    return (Answer){.type = step_kind_answers(kind_of(call)),
                    .transcript = last_sent(call),
                    .hops = call->hops.items,
                    .hop_count = call->hops.count,
                    .accepts_cut = plan_accepts_cut(step->planned),
                    .item = step->items ? &step->items[call->index] : NULL};
}

StepResult *step_call_take_result(StepCall *call) {
    StepResult *result = call ? call->checked.result : NULL;
    if (result)
        call->checked.result = NULL;
    return result;
}

Slice step_call_error(const StepCall *call) {
    const Transcript *transcript = step_call_final(call);
    return transcript && transcript->failure.kind != FAILURE_NONE ? transcript->failure.words
                                                                  : call->refusal;
}
