// How fast a repeat went, and how long its responses took.
#pragma once

#include "record/transcript.h"

// Of `duration.total`, by nearest rank as percentile() in an assertion. The times are those of the
// requests that got a response, and 0 where none did.
typedef struct {
    uint32_t responses, unanswered;
    Nanos p50, p95, p99, max;
} Latency;

typedef struct {
    uint32_t status; // 0 for no response
    uint32_t count;
} StatusCount;

typedef struct {
    Latency latency;
    Nanos span; // over which its requests were sent
    // The rest is only of a step with `for`.
    Nanos interval;           // the length of each of `intervals`
    const Latency *intervals; // of the calls that ended in each, from the step's start
    size_t interval_count;
    Nanos late;                  // the most that a request left behind its schedule
    const StatusCount *statuses; // in their order
    size_t status_count;
    const uint32_t *kept; // the places in `responses` of the calls that were published, in order
    size_t kept_count;
} Figures;

// Some kinds of step have no outcome.
static inline bool figures_is_answered(const Transcript *transcript) {
    return transcript->outcome.came || transcript->failure.kind == FAILURE_NONE;
}

// Reorders the times.
Latency latency_measure(Nanos *times, size_t count, size_t unanswered);

// Whether they are those of a step with `for`. Accepts NULL.
static inline bool figures_are_of_load(const Figures *figures) {
    return figures && figures->interval > 0;
}

// Requests a second, to one decimal place, or to three where that is under 10.
void figures_write_rate(Buffer *out, uint32_t requests, Nanos span);
