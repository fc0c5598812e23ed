// Threads for the work that would delay the engine's loop, and so another request's timing.
#pragma once

#include <stddef.h>

typedef struct Job {
    void (*work)(struct Job *job); // on any thread
    void (*done)(struct Job *job); // afterwards, on the engine's
    size_t cost;
    struct Job *prev, *next;
} Job;

typedef struct Workers Workers;

// Threads start with the first jobs that need them.
Workers *workers_new(void);
// No job may be unfinished.
void workers_free(Workers *workers);

// `cost` is about how many bytes the job reads. A cheap job is done before this returns.
void workers_do(Workers *workers, Job *job, size_t cost);

// Calls `done` for each job that a thread has finished.
void workers_collect(Workers *workers);
// Readable while there is a job to collect.
int workers_descriptor(const Workers *workers);
