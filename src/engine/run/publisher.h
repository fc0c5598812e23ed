// The engine's side of the ring: turns what happens into events. Any thread may publish secrets or
// use the finder. All else needs the workers' lock.
#pragma once

#include "plan/load/fingerprint.h"
#include "plan/plan.h"
#include "record/event.h"
#include "record/feed.h"
#include "record/graph.h"
#include "secrets/scrubber.h"
#include "secrets/secret_search.h"

#include <pthread.h>

// The record's own copy of a plan's graph. Only a detailed one has each file's env and each step's
// title.
Graph *plan_graph_make(const Plan *plan, bool is_detailed);

typedef struct {
    SecretFinder finder;
    Ring *events;
    Keep keep;
    Nanos began;         // less the time between rounds
    Nanos resting_since; // between rounds; else 0
    pthread_mutex_t secrets_lock;
    Scrubber *secrets; // those published so far
} Publisher;

Publisher publisher_make(Ring *events, Keep keep);
void publisher_free(Publisher *publisher);

// Whether so much waits on the ring that new requests should wait too.
bool publisher_is_ahead(const Publisher *publisher);

// The plan's graph and the secrets that it knows. `fingerprints` may be NULL.
void publisher_plan(Publisher *publisher, const Plan *plan, const Fingerprint *fingerprints);
void publisher_rerun(Publisher *publisher, uint32_t task);
// Takes over the change's request.
void publisher_debug(Publisher *publisher, uint32_t task, DebugChange change);
void publisher_task(Publisher *publisher, uint32_t task, TaskChange change);
// Takes over the snapshot.
void publisher_progress(Publisher *publisher, uint32_t task, Progress progress);
// Each string and number in a captured value, as far as its secrecy, its marks and its name say.
void publisher_capture(Publisher *publisher, const Capture *capture, Value value);
// The secrets of a request that is about to be sent or shown.
void publisher_credentials(Publisher *publisher, const Transcript *transcript);
// The secrets in what a transcript received. It is immutable from here on.
void publisher_received(Publisher *publisher, Transcript *transcript);
// The two halves of that. The first needs no lock, and so holds up no other worker.
void publisher_response_secrets(Publisher *publisher, const Transcript *transcript);
void publisher_settle(const Publisher *publisher, Transcript *transcript);
// One that has been through that, in this run of the task or an earlier one.
void publisher_transcript_again(Publisher *publisher, uint32_t task, uint32_t step,
                                Transcript *transcript);
// Takes over the result.
void publisher_step(Publisher *publisher, uint32_t task, StepResult *result);
// The verdicts of a poll that has to go on, until that time on clock_now().
void publisher_poll(Publisher *publisher, uint32_t task, const StepResult *result, Nanos deadline);
// Takes over a result with the figures so far of a step that has `for`.
void publisher_figures(Publisher *publisher, uint32_t task, StepResult *so_far);
void publisher_end(Publisher *publisher, int signal);
