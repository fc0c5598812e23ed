// A step while it runs. This part is the same for every mode: it takes request slots, has
// workers send its calls, and takes them back. A StepModeOps decides what follows.
#pragma once

#include "run/step/step_call.h"

typedef struct {
    size_t size; // of the mode's own struct, whose first member is the ActiveStep
    void (*start)(ActiveStep *step);
    // It holds the slots that it asked for.
    void (*admitted)(ActiveStep *step, size_t slots);
    // The call has ended, its transcripts are published and its slot is free. Takes over the call.
    void (*answered)(ActiveStep *step, StepCall *call);
    // No call is left, and none is waiting for a slot or a login.
    void (*drained)(ActiveStep *step);
    // Ends any wait of its own at once. May be NULL.
    void (*cancel)(ActiveStep *step);
} StepModeOps;

extern const StepModeOps single_step_ops, repeat_step_ops, poll_step_ops;

// The first member of whatever runs the step.
typedef struct StepOwner {
    void (*step_ended)(struct StepOwner *owner, State state, uint32_t requests);
    TaskContext task;
} StepOwner;

struct ActiveStep {
    RunContext *run;
    TaskContext *task;
    const Step *planned;
    uint32_t index;
    const StepModeOps *ops;
    StepOwner *owner;
    SlotWaiter waiter;
    RenewalWaiter login_waiter;
    size_t hosted; // renewals that it asked for first, and that go on
    Renewals renewals;
    size_t asked;  // how many calls the waiter is for
    Nanos held_up; // of the next call to be sent
    Timer wake;
    StepCall *calls; // those that have not been answered
    uint32_t started, requests, retries;
    atomic_uint ended;
    uint32_t count;         // how many calls it is to make, or 0 where that is not known
    const Value *items;     // of `over`, one for each call; else NULL
    const Answer *previous; // under `while`, once a call has been answered; else NULL
    size_t results_before;  // how many the task had captured
    StepResult *fault;      // why no more is sent: a request could not be rendered, or a limit
    Checker checker;
    bool has_made, has_conflict; // as an Effect, by any of its calls
    bool may_have_made;          // a write got no answer
    bool cancelled, passes_pause;
    bool samples;                // its mode chooses which calls to publish, once they have ended
    atomic_bool is_winding_down; // so nothing is retried, and no other call starts
    atomic_bool cannot_render;   // one call, so no later one is sent
    bool is_stopped;             // at a breakpoint, with `waiter.slots` still to ask for
    StepCall *previewed;         // its first call, rendered for the stop
};

// The step ends through its owner, and never within these two functions.
ActiveStep *active_step_start(const StepModeOps *ops, StepOwner *owner, uint32_t index);
void active_step_cancel(ActiveStep *step);
// Lets the calls in flight finish and starts no more: a step that had more to send ends cancelled.
// False, with nothing done, if it has no request in flight.
bool active_step_wind_down(ActiveStep *step);
// Does nothing to one that is not stopped.
void active_step_resume(ActiveStep *step);
// False where only another worker can tell.
bool active_step_progress(const ActiveStep *step, Progress *progress);

// These two are for its calls. One that has its last transcript is first decoded and checked,
// without the lock.
void active_step_examine(StepCall *call);
void active_step_take_back(StepCall *call);

// Unless the step `samples`. Its worker has published its secrets already.
void active_step_publish(const ActiveStep *step, Transcript *transcript);

// In which its call of that index is rendered. The credentials may be NULL.
StepScope active_step_scope(const ActiveStep *step, uint32_t call, const Credentials *credentials);

// The rest is for the modes.

void active_step_ask(ActiveStep *step, size_t slots);
// For a slot or a login.
bool active_step_is_waiting(const ActiveStep *step);
void active_step_stop_waiting(ActiveStep *step);
// Sends a call for each slot held. If one cannot be rendered none is sent, and the step gets its
// `fault`.
void active_step_send(ActiveStep *step, size_t slots, Nanos timeout);
// Stops sending, and ends the step errored with these words unless it has a fault already.
void active_step_fault(ActiveStep *step, Slice words);
// Publishes the secrets among the results that the step has captured or withheld.
void active_step_publish_secrets(const ActiveStep *step);
// Calls `drained` if nothing is left to wait for.
void active_step_settle(ActiveStep *step);

// Publishes the result, with `shown` as its call, and frees all three. `shown` may be NULL; so may
// `result` where the step was cancelled or has a fault, which take its place.
void active_step_end(ActiveStep *step, StepResult *result, StepCall *shown);
