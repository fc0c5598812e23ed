// The time of calls, cut into the parts of a waterfall's bar.
#pragma once

#include "record/transcript.h"

// Lengths that add up: dns, connect, tls, ttfb, and under PHASE_TOTAL the rest of the total.
typedef struct {
    Nanos lengths[PHASE_COUNT];
} PhaseParts;

// Where no byte came, the rest goes to the phase in which the call ended.
void phase_parts_add(PhaseParts *parts, const Transcript *transcript);
