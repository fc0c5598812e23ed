// One request that a plan asks for, with its retries and redirects.
#pragma once

#include "exchange/response_value.h"
#include "run/run_context.h"

typedef struct Call Call;

// What the calls of one step have in common.
typedef struct {
    RunContext *context;
    const TaskContext *task;
    const Step *step;
    uint32_t step_index;
    bool passes_pause;
    bool is_winding_down; // so nothing is retried, and no other call starts
    // The call will send no more. Its answer, if it has one, is not yet decoded or published.
    void (*ended)(Call *call);
    uint32_t requests, retries; // so far
} Caller;

struct Call {
    HttpCall http;
    Caller *caller;
    VECTOR(Exchange *) sent; // every attempt and hop, in order
    VECTOR(Exchange *) hops; // those of `sent` that are redirects
    Exchange *next;          // to be sent once the last is published and any delay is over
    Nanos retry_at;
    uint32_t attempts;
    Slice refusal; // why a redirect was not followed
    bool in_flight, cancelled;
    Job job;
    Timer timer;
    Nanos parked_at;
    Call *parked_prev, *parked_next;
};

// Takes over the exchange, which has its request and its call number, and sends it.
void call_start(Call *call, Caller *caller, Exchange *exchange, Nanos deadline);
// The HTTP client has given the call back.
void call_resume(Call *call);
// The call still ends through `ended`, and never within this function.
void call_cancel(Call *call);
// Sends the retries and hops that a pause no longer holds up. Their deadlines have stood still.
void call_unpark_all(RunContext *context);
// Releases what the call holds.
void call_close(Call *call);

bool call_awaits_retry(const Call *call);
// The exchange that ended the call. NULL where it was cancelled between two.
Exchange *call_final(const Call *call);
Answer call_answer(const Call *call);
