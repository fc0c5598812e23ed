// Tells whether two loads of a task would send the same, and check the same. Lines, comments and
// names of steps do not count; the env values and files that it reads do.
#pragma once

#include "plan/plan.h"

typedef struct {
    uint64_t requests; // also all that decides whether and how often they go, and its results
    uint64_t checks;
} Fingerprint;

// A random seed keeps a fingerprint in a log from confirming a guess at a secret.
Fingerprint fingerprint_task(const Plan *plan, uint32_t task, uint64_t seed);
