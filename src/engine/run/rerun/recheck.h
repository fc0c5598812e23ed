// Checks a task's assertions against its recording, and sends nothing.
#pragma once

#include "base/vector.h"
#include "record/transcript.h"
#include "run/generation.h"
#include "run/publisher.h"
#include "value/value.h"

// What one run of a task exchanged, kept so that changed assertions can be checked against it.

// For all of a run's recordings together. A task that would pass it has none.
enum { RECORDING_BUDGET = 256 << 20 };

typedef struct {
    size_t exchange_end;   // where its transcripts end among those of the task
    size_t results_before; // how many the task had captured
    uint32_t retries;
} RecordedStep;

typedef struct {
    size_t *budget_used;
    size_t size;
    bool is_spoilt;
    VECTOR(Transcript *) transcripts; // a call at a time, in the order in which the calls ended
    VECTOR(RecordedStep) steps;
    const Value *items; // that its last step repeated over, or NULL
    Arena arena;        // holds them
} Recording;

Recording *recording_new(size_t *budget_used);

// These accept NULL for the recording.
void recording_free(Recording *recording);
void recording_add_call(Recording *recording, Transcript *const *sent, size_t count);
void recording_keep_items(Recording *recording, Value list);
// For a task whose end no assertion explains.
void recording_spoil(Recording *recording);
// One that is not `judged` ended for another reason than its verdicts.
void recording_end_step(Recording *recording, size_t results_before, uint32_t retries, bool judged);
bool recording_is_whole(const Recording *recording, uint32_t step_count);

// Publishes its transcripts and the result of each step, up to the first that does not pass, and
// returns how the task ends. The recording must be whole. The task's results stay as they are.
TaskChange recheck_task(Generation *generation, uint32_t task, const Recording *recording,
                        Publisher *publisher);
