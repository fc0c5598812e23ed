// What running tasks work with. The workers' lock guards it.
#pragma once

#include "kinds/http/cookie_jar.h"
#include "run/generation.h"
#include "run/publisher.h"
#include "run/rerun/recheck.h"
#include "run/step/login.h"
#include "run/step/slots.h"
#include "run/workers.h"

// What they all share.
typedef struct RunContext {
    size_t jobs;
    Slots slots;
    Timers timers; // which fire on whichever worker wakes first
    Workers *workers;
    Publisher publisher;
    struct ActiveTask *running;
    size_t cancelling;       // those of them that are about to end so
    struct StepCall *parked; // retries and hops that wait for the end of a pause
    size_t held_body_bytes;  // by the steps that are repeating
    Logins logins;
    struct Background *backgrounds;
    size_t saved_bytes;
    uint64_t fingerprint_seed;
} RunContext;

// What the steps of one share.
typedef struct TaskContext {
    RunContext *run;
    Generation *generation;
    uint32_t index;          // in that generation's plan
    uint32_t latest_index;   // in the latest graph, which events are about
    CookieJar *jar;          // or NULL
    Worker *worker;          // that made its last call, or NULL
    TaskResource *resources; // which only that worker touches
    bool stays;              // on that worker, since it may have resources
    SavedCalls *saved;       // or NULL
    FlowFrame *frame;        // the innermost call or the undo that it is in, or NULL
    Leases *leases;          // NULL unless it is a login or uses one
    Login *renews;           // where this run of it is a renewal; else NULL
    Results *renewed; // in a renewal: takes its results, which others read only once it has passed
    Effect effect;    // of its steps so far
    Nanos stopped;    // at its breakpoint so far; during a stop, less the time at which that began
    bool stops;       // before each step
} TaskContext;

static inline const Task *task_context_task(const TaskContext *task) {
    return &task->generation->plan->tasks[task->index];
}

// Those to which its step adds.
static inline Results *task_context_results(const TaskContext *task) {
    if (task->frame)
        return &task->frame->results;
    return task->renewed ? task->renewed : &task->generation->results[task->index];
}

static inline StepScope task_context_scope(const TaskContext *task) {
    StepScope scope =
        step_scope_make(task->generation->plan, task->generation->results, task->index);
    scope.frame = task->frame;
    if (task->renewed)
        scope.own = task->renewed;
    if (task->leases)
        credentials_enter_scope(leases_credentials(task->leases), &scope);
    return scope;
}
