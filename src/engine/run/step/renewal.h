// A login that runs again, once for all the requests that wait for it. It takes request slots but
// no job slot and no holds, and those that wait hold no request slot, so it can always run.
//
// Its own task has ended, so it goes on record under the step that asked first. That step does not
// end before it does.
#pragma once

#include "run/run_context.h"

typedef struct ActiveStep ActiveStep;

// A request that may have to wait. A zeroed one has not waited yet.
typedef struct RenewalWaiter {
    // The renewal is over. Where it failed, the step has its fault.
    void (*resume)(struct RenewalWaiter *waiter);
    ActiveStep *step;
    struct Renewal *renewal; // that it waits for, or NULL
    Nanos since;
    size_t waits;
    struct RenewalWaiter *prev, *next;
} RenewalWaiter;

// Whether the step's call of that index would use a login that is due. The waiter then waits for
// its renewal, and is never resumed within this function. Else it is as if it had never waited.
bool renewal_await(RenewalWaiter *waiter, uint32_t call);
// Does nothing to one that is not waiting.
void renewal_leave(RenewalWaiter *waiter);

// These publish what a task has come to, or keep it where the task runs as a renewal.
void renewal_route_transcript(const TaskContext *task, uint32_t step, Transcript *transcript);
// Takes over the result.
void renewal_route_step(const TaskContext *task, StepResult *result);
