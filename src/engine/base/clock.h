// Time: nanoseconds and durations, and dates as plans, servers and outputs write them.
#pragma once

#include "base/buffer.h"

typedef int64_t Nanos;

#define MICROSECOND ((Nanos)1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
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

// A point in time from the year 0 to 9999, which is more than Nanos can span.
typedef struct {
    int64_t seconds; // since the Unix epoch
    uint32_t nanos;  // after that second
} Instant;

// RFC 3339, or any of the three forms of an HTTP date. A leap second reads as the next second.
bool instant_parse(Slice text, Instant *instant);
// Strictly RFC 3339's full-date, full-time and date-time, where a leap second ends a day in UTC.
bool instant_is_date(Slice text);
bool instant_is_time(Slice text);
bool instant_is_date_time(Slice text);
// RFC 6265, 5.1.1, which takes the many forms that servers write, and ignores any zone.
bool instant_parse_cookie_date(Slice text, int64_t *seconds);

// RFC 3339 in UTC, with a fraction of 3, 6 or 9 digits where it has one.
void instant_write(Buffer *out, Instant instant);

// Negative, zero or positive.
int instant_compare(Instant a, Instant b);
// Each is false where the result does not fit its type.
bool instant_add(Instant start, Nanos duration, Instant *sum);
bool instant_subtract(Instant a, Instant b, Nanos *difference);
