// A task's fingerprint: a hash of its YAML, with the defaults, env values and files that it reads.
// Lines, comments, the order of a section's keys and the names of steps do not count.
#pragma once

#include "plan/plan.h"

// Of a plan that was loaded with `takes_fingerprints`. A random seed keeps a fingerprint in a log
// from confirming a guess at a secret.
Fingerprint fingerprint_task(const Plan *plan, uint32_t index, uint64_t seed);

// The rest is for the loader, and costs nothing in a load that takes no fingerprints.

// Notes that the YAML being read depends on this content, or on an env value.
void fingerprint_note(const Source *source, Slice name, Slice content);
void fingerprint_note_env(const Source *source, Slice name);
// Hashes and forgets the notes so far, with the site's YAML unless its node is NULL.
uint64_t fingerprint_take(const Site *site);
// Of all that it sends and checks.
uint64_t fingerprint_of_flow(const Site *site);
// Gives the task its YAML and the notes so far, once it has been read.
void fingerprint_finish(const Site *site, Fingerprint *fingerprint);
