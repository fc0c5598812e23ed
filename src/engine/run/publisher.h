// The engine's side of the ring: turns what happens into events. Only the engine's thread uses it.
#pragma once

#include "base/ring.h"
#include "exchange/redirect.h"
#include "plan/plan.h"
#include "record/event.h"
#include "record/scrubber.h"

typedef struct {
    SecretFinder finder;
    Ring *events;
    Keep keep;
    Nanos began;
    Scrubber *secrets; // those published so far
} Publisher;

Publisher publisher_make(Ring *events, Keep keep);
void publisher_free(Publisher *publisher);

// The plan's graph and the secrets that it knows.
void publisher_plan(Publisher *publisher, const Plan *plan);
void publisher_task(Publisher *publisher, uint32_t task, TaskChange change);
void publisher_progress(Publisher *publisher, uint32_t task, Progress progress);
// Each string and number in a captured value, as far as its secrecy says.
void publisher_capture(Publisher *publisher, const Capture *capture, Value value);
void publisher_credentials(Publisher *publisher, const Request *request);
// The exchange is immutable from here on.
void publisher_exchange(Publisher *publisher, uint32_t task, uint32_t step, Exchange *exchange);
// Takes over the result.
void publisher_step(Publisher *publisher, uint32_t task, StepResult *result);
void publisher_end(Publisher *publisher, int signal);
