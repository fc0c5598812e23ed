// Time in nanoseconds, and durations as plans and outputs write them.
#pragma once

#include "base/buffer.h"

typedef int64_t Nanos;

#define MICROSECOND ((Nanos)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NANOS_NEVER INT64_MAX

// Monotonic, from an arbitrary start.
Nanos clock_now(void);
// Since the Unix epoch.
Nanos clock_wall(void);
// The CPU time that the calling thread has used.
Nanos clock_of_thread(void);

// `start + duration`, or NANOS_NEVER where that overflows.
Nanos clock_after(Nanos start, Nanos duration);

// "250ms", "1.5s", "1m30s". The units are ns, us, ms, s, m, h and d. False for anything else, and
// beyond 292 years.
bool clock_parse_duration(Slice text, Nanos *duration);

// A measured time: "0.5ms", "312ms", "1.4s".
void clock_write_measured(Buffer *out, Nanos duration);
// Every digit, as a plan would write it: "250ms", "1.5s", "30d".
void clock_write_exact(Buffer *out, Nanos duration);
