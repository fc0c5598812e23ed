// Checks a task's assertions against its saved calls, and sends nothing.
#pragma once

#include "base/vector.h"
#include "record/transcript.h"
#include "run/generation.h"
#include "run/publisher.h"
#include "value/value.h"

// For all of a run's tasks together. A task that would pass it has none.
enum { SAVED_CALLS_BUDGET = 256 << 20 };

typedef struct {
    size_t exchange_end;   // where its transcripts end among those of the task
    size_t results_before; // how many the task had captured
    uint32_t retries;
} SavedStep;

// What one run of a task exchanged, kept so that changed assertions can be checked against it.
typedef struct {
    size_t *budget_used;
    size_t size;
    bool read_renewed; // results of a login, in place of those that a new check would read
    bool is_discarded;
    VECTOR(Transcript *) transcripts; // a call at a time, in the order in which the calls ended
    VECTOR(SavedStep) steps;
    const Value *items; // that its last step repeated over, or NULL
    Arena arena;        // holds them
} SavedCalls;

SavedCalls *saved_calls_new(size_t *budget_used);

// These accept NULL for the saved calls.
void saved_calls_free(SavedCalls *saved);
void saved_calls_add(SavedCalls *saved, Transcript *const *sent, size_t count);
void saved_calls_keep_items(SavedCalls *saved, Value list);
// For a task whose end no assertion explains.
void saved_calls_discard(SavedCalls *saved);
// One that is not `judged` ended for another reason than its verdicts.
void saved_calls_end_step(SavedCalls *saved, size_t results_before, uint32_t retries, bool judged);
bool saved_calls_are_whole(const SavedCalls *saved, uint32_t step_count);

// Publishes its transcripts and the result of each step, up to the first that does not pass, and
// returns how the task ends. They must be whole. The task's results stay as they are.
TaskChange recheck_task(Generation *generation, uint32_t task, const SavedCalls *saved,
                        Publisher *publisher);
