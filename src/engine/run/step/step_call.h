// One call that a plan asks for, with its retries and hops, from its slot to its verdicts.
#pragma once

#include "check/check.h"
#include "run/step/renewal.h"

typedef struct StepCall {
    ActiveStep *step;
    Worker *worker;
    struct StepCall *prev, *next; // among its step's
    struct StepCall *parked_prev, *parked_next;
    Timer timer;
    Nanos parked_at;
    bool has_slot;
    // A retry gives its slot back while it waits for a login.
    RenewalWaiter login_waiter;
    SlotWaiter slot_waiter;
    Nanos released_at;
    Job cancellation;
    atomic_bool cancelled;
    bool is_away; // so only its worker may use what follows

    Call call;
    const Credentials *credentials; // with which it is rendered, or NULL
    StepScope scope;                // which its kind may read until it has ended
    Draws draws;
    char seed[16];
    Job job;
    struct StepCall *leaves_with; // the next of the calls that are sent together
    uint32_t index;               // among its step's, in the order of their starts
    Nanos timeout;
    Nanos held_up;             // past its time under a `rate`, by answers that had not come
    VECTOR(Transcript *) sent; // every attempt and hop, in order
    VECTOR(Transcript *) hops; // those of `sent` that led on to another
    Transcript *unsent;        // to be sent once the last is published and any delay is over
    Nanos retry_at;
    uint32_t attempts;
    Slice refusal; // why it could not be rendered, or why a hop was not followed
    bool in_flight;
    struct Sample {
        size_t attempt, activity, arrived;
    } sampled; // how far it had come at its last snapshot
    CheckedCall checked;
} StepCall;

StepCall *step_call_new(ActiveStep *step, uint32_t index);
// Accepts NULL.
void step_call_free(StepCall *call);

// False, with its refusal, where nothing may be sent.
bool step_call_render(StepCall *call);
// Has its worker render and send the call and those that it `leaves_with`. If one of them cannot be
// rendered, none is sent. Each comes back through active_step_take_back, and never within any of
// these functions.
void step_call_send(StepCall *first);
// Does nothing to one that has none.
void step_call_release_slot(StepCall *call);
void step_call_cancel(StepCall *call);
// Sends the retries and hops that a pause no longer holds up. Their deadlines have stood still.
void step_call_unpark_all(RunContext *run);

bool step_call_awaits_retry(const StepCall *call);
// For its own worker, while it is away.
void step_call_describe(StepCall *call, Progress *progress);

// The transcript that ended the call. NULL where it was cancelled between two.
Transcript *step_call_final(const StepCall *call);
// With its item, under `over`.
Answer step_call_answer(const StepCall *call);
// The caller takes over the call's result, if there is a call and it has one.
StepResult *step_call_take_result(StepCall *call);
// Why the call has no usable response, or an empty slice.
Slice step_call_error(const StepCall *call);
