#include "run/call.h"

#include "exchange/decode.h"

#include <utlist.h>

static Exchange *last_sent(const Call *call) {
    return call->sent.items[call->sent.count - 1];
}

static void send_next(Call *call) {
    Caller *caller = call->caller;
    if (call->cancelled) {
        caller->ended(call);
        return;
    }
    caller->requests++;
    caller->retries += call->sent.count && last_sent(call)->role == ROLE_RETRIED;
    VECTOR_PUSH(&call->sent, call->next);
    call->http.exchange = call->next;
    call->next = NULL;
    call->in_flight = true;
    publisher_credentials(&caller->context->publisher, call->http.exchange);
    http_send(caller->context->http, &call->http);
}

static bool is_paused(const Call *call) {
    return call->caller->context->gate.is_closed && !call->caller->passes_pause && !call->cancelled;
}

static void send_or_park(Call *call) {
    if (!is_paused(call)) {
        send_next(call);
        return;
    }
    call->parked_at = clock_now();
    DL_APPEND2(call->caller->context->parked, call, parked_prev, parked_next);
}

static void unpark(Call *call) {
    RunContext *context = call->caller->context;
    DL_DELETE2(context->parked, call, parked_prev, parked_next);
    call->http.deadline = clock_after(call->http.deadline, clock_now() - call->parked_at);
    call->parked_at = 0;
    timers_set(&context->timers, &call->timer, 0);
}

void call_unpark_all(RunContext *context) {
    for (Call *call = context->parked, *next = NULL; call; call = next) {
        next = call->parked_next;
        if (!is_paused(call))
            unpark(call);
    }
}

static void end_delay(Timer *timer) {
    send_or_park(CONTAINER_OF(timer, Call, timer));
}

void call_start(Call *call, Caller *caller, Exchange *exchange, Nanos deadline) {
    // Whoever is given the exchanges may evaluate other expressions on them, as may `previous`.
    bool reads_certificate = caller->step->response_fields & NAME_BIT(NAME_CERTIFICATE) ||
                             caller->step->condition.expr ||
                             caller->context->publisher.keep.exchanges;
    *call = (Call){.http = {.deadline = deadline, .reads_certificate = reads_certificate},
                   .caller = caller,
                   .next = exchange,
                   .attempts = 1,
                   .timer.fire = end_delay};
    send_next(call);
}

static Exchange *prepare_next(Call *call) {
    call->next = exchange_new();
    call->next->call = last_sent(call)->call;
    return call->next;
}

static bool retry_covers(const Retry *retry, const Exchange *exchange) {
    FailureKind failure = exchange->failure.kind;
    int status = exchange->response.status;
    if (failure == FAILURE_CONNECT)
        return retry->on_connect;
    return retry->on_5xx && status >= 500 && status <= 599 && failure != FAILURE_DEADLINE;
}

static bool plan_retry(Call *call, Exchange *exchange) {
    const Retry *retry = &call->caller->step->retry;
    if (call->attempts >= retry->attempts || call->caller->is_winding_down ||
        !retry_covers(retry, exchange))
        return false;
    Nanos delay = retry->delay;
    for (uint32_t i = 1; i < call->attempts && delay > 0 && delay < NANOS_NEVER; i++)
        delay = clock_after(delay, delay);
    call->retry_at = clock_after(clock_now(), delay);
    if (call->retry_at >= call->http.deadline)
        return false;
    call->attempts++;
    exchange->role = ROLE_RETRIED;
    request_repeat(prepare_next(call), exchange, call->caller->task->jar);
    return true;
}

static bool plan_redirect(Call *call, Exchange *exchange) {
    const Caller *caller = call->caller;
    if (!caller->step->request.follow_redirects || exchange->failure.kind != FAILURE_NONE ||
        !redirect_is_offered(exchange))
        return false;
    VECTOR_PUSH(&call->hops, exchange);
    Error error;
    if (!redirect_follow(prepare_next(call), call->hops.items, call->hops.count,
                         caller->step->request.follow_redirects, caller->task->jar,
                         &caller->context->publisher.finder, &error)) {
        call->hops.count--;
        call->refusal = error.message;
        return false;
    }
    exchange->role = ROLE_REDIRECT;
    return true;
}

// Nothing reads the body of a hop or a retried attempt, but it is shown, and scrubbed, as text.
static void decode_passed_over(Job *job) {
    Exchange *exchange = last_sent(CONTAINER_OF(job, Call, job));
    decode_gzip(exchange, exchange->call + 1);
}

static void go_on(Job *job) {
    Call *call = CONTAINER_OF(job, Call, job);
    RunContext *context = call->caller->context;
    publisher_exchange(&context->publisher, call->caller->task->latest_index,
                       call->caller->step_index, last_sent(call));
    if (last_sent(call)->role == ROLE_RETRIED && !call->cancelled)
        timers_set(&context->timers, &call->timer, call->retry_at);
    else
        send_or_park(call);
}

void call_resume(Call *call) {
    Exchange *exchange = last_sent(call);
    call->in_flight = false;
    if (call->caller->task->jar)
        cookie_jar_store(call->caller->task->jar, exchange);
    if (call->cancelled || !(plan_retry(call, exchange) || plan_redirect(call, exchange))) {
        call->caller->ended(call);
        return;
    }
    call->job = (Job){.work = decode_passed_over, .done = go_on};
    workers_do(call->caller->context->workers, &call->job, decode_cost(exchange));
}

void call_cancel(Call *call) {
    RunContext *context = call->caller->context;
    call->cancelled = true;
    if (call->in_flight)
        http_cancel(context->http, &call->http);
    else if (call->parked_at)
        unpark(call);
    else if (timers_cancel(&context->timers, &call->timer))
        timers_set(&context->timers, &call->timer, 0);
}

void call_close(Call *call) {
    for (size_t i = 0; i < call->sent.count; i++)
        exchange_release(call->sent.items[i]);
    exchange_release(call->next);
    VECTOR_FREE(&call->sent);
    VECTOR_FREE(&call->hops);
}

bool call_awaits_retry(const Call *call) {
    return call->next && last_sent(call)->role == ROLE_RETRIED;
}

Exchange *call_final(const Call *call) {
    return last_sent(call)->role == ROLE_FINAL ? last_sent(call) : NULL;
}

Answer call_answer(const Call *call) {
    return (Answer){
        .exchange = last_sent(call), .hops = call->hops.items, .hop_count = call->hops.count};
}
