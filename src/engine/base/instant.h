// A point in time from the year 0 to 9999, which is more than Nanos can span.
#pragma once

#include "base/clock.h"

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
