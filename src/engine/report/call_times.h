// When each call of a task was made and how long it took, for a waterfall and a histogram.
#pragma once

#include "base/vector.h"
#include "record/transcript.h"
#include "report/json_tree.h"

// Small, since a repeat may have a million.
typedef struct {
    Nanos started;
    float parts[PHASE_COUNT]; // in nanoseconds, as PhaseParts has them
    uint32_t step;
    int16_t code;
    uint8_t role; // a TranscriptRole
    bool connects, is_answered, has_failed;
} CallTime;

typedef VECTOR(CallTime) CallTimes;

void call_times_note(CallTimes *times, uint32_t step, const Transcript *transcript);
// By step, and then by start. The functions below need that order.
void call_times_sort(CallTimes *times);

// Adds "times" for the calls of that step. Of many calls it has only the slowest of every "stride".
void call_times_add_list(JsonNode object, const CallTimes *times, uint32_t step);
// Adds "histogram" if any of them got a response: the "counts" of all that did, in bins of equal
// ratio from "fromMs" to "toMs".
void call_times_add_histogram(JsonNode object, const CallTimes *times, uint32_t step);
