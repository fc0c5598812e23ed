// The threads that run a plan. Each has its own event loop and its own connections.
//
// One lock guards all that decides what happens next: the scheduler, the request slots and the
// state of each running step. A worker holds it only to hand in what it has finished and to take
// what follows. It renders, sends, decodes and checks without it. Unless a function says otherwise,
// it is for a worker that holds the lock.
#pragma once

#include "plan/step_kind.h"

typedef struct Workers Workers;
typedef struct Worker Worker;

// Either function may be NULL. A job may be posted again from within its own `work` if it has no
// `done`.
typedef struct Job {
    void (*work)(struct Job *job); // without the lock
    void (*done)(struct Job *job); // afterwards, on its worker and with the lock
    // About how many bytes `work` reads. A costly one runs on a thread that has no calls, so that
    // it adds nothing to their timings.
    size_t cost;
    Worker *worker;
    struct Job *prev, *next;
} Job;

// The first member of whatever decides what the workers do.
typedef struct Director {
    // Each worker calls this with the lock whenever it has woken. Returns when it should next wake.
    Nanos (*direct)(struct Director *director, Worker *worker);
} Director;

// These three are for the thread that owns the engine. With `is_fixed`, all of the options' workers
// share the work from the start; else one is added whenever another is short of CPU. NULL, with an
// error, where a kind of step cannot use the options.
Workers *workers_new(const CallOptions *options, bool is_fixed, Director *director, Arena *arena,
                     Error *error);
void workers_start(Workers *workers);
// Waits for them to end.
void workers_free(Workers *workers);

// For a thread that is no worker, and does not keep the ring from being read.
void workers_lock(Workers *workers);
void workers_unlock(Workers *workers);

// Has the director called soon. From any thread, or a signal handler.
void workers_wake(const Workers *workers);
// No job or call may be unfinished.
void workers_stop(Workers *workers);

Worker *workers_current(void);
// From 0. The first is always there.
size_t worker_number(const Worker *worker);

// Chooses the worker that is to make so many calls together. It prefers `last`, which may be NULL,
// and takes no other if the calls `must_stay`.
Worker *workers_assign(Workers *workers, Worker *last, size_t calls, bool must_stay);
// One of those calls has ended.
void worker_release(Worker *worker);

// A worker takes its jobs in the order in which they were posted.
void worker_post(Worker *worker, Job *job);
// From that worker. Does nothing to a job that it has taken, or that was never posted.
void worker_withdraw(Job *job);

// These two are for the worker itself, without the lock.
void worker_post_own(Worker *worker, Job *job);
void *worker_client(Worker *worker, const StepKind *kind);
