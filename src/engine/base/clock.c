#include "base/clock.h"

#include <time.h>

typedef struct {
    const char *name;
    Nanos length;
} Unit;

static const Unit units[] = {
    {"d", 86400 * SECOND}, {"h", 3600 * SECOND}, {"m", 60 * SECOND}, {"s", SECOND},
    {"ms", MILLISECOND},   {"us", MICROSECOND},  {"ns", 1},
};

static Nanos read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

Nanos clock_of_thread(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

Nanos clock_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

Nanos clock_wall(void) {
    return read_clock(CLOCK_REALTIME);
}

Nanos clock_after(Nanos start, Nanos duration) {
    Nanos end = 0;
    return __builtin_add_overflow(start, duration, &end) ? NANOS_NEVER : end;
}

static bool add_term(Slice *text, Nanos *sum) {
    Slice whole = slice_consume_digits(text);
    Slice fraction = {0};
    if (slice_consume(text, SLICE("."))) {
        fraction = slice_consume_digits(text);
        if (fraction.len == 0)
            return false;
    }
    Slice name = slice_consume_until(text, "0123456789");
    for (const Unit *unit = units; unit < units + COUNT_OF(units); unit++) {
        uint64_t count = 0;
        if (!slice_is(name, unit->name) ||
            !slice_to_unsigned(whole, (uint64_t)(INT64_MAX / unit->length) - 1, &count))
            continue;
        Nanos part = 0;
        for (size_t i = fraction.len; i > 0; i--)
            part = (part + (fraction.data[i - 1] - '0') * unit->length) / 10;
        return !__builtin_add_overflow(*sum, (Nanos)count * unit->length + part, sum);
    }
    return false;
}

bool clock_parse_duration(Slice text, Nanos *duration) {
    *duration = 0;
    do {
        if (!add_term(&text, duration))
            return false;
    } while (text.len);
    return true;
}

static void write_tenths(Buffer *out, Nanos duration, Nanos unit) {
    uint64_t tenths = (uint64_t)((duration + unit / 20) / (unit / 10));
    buffer_append_unsigned(out, tenths / 10);
    buffer_append_byte(out, '.');
    buffer_append_unsigned(out, tenths % 10);
}

void clock_write_measured(Buffer *out, Nanos duration) {
    if (duration >= SECOND - MILLISECOND / 2) {
        write_tenths(out, duration, SECOND);
        buffer_append_byte(out, 's');
        return;
    }
    if (duration >= 100 * MILLISECOND - MILLISECOND / 20)
        buffer_append_unsigned(out, (uint64_t)((duration + MILLISECOND / 2) / MILLISECOND));
    else
        write_tenths(out, duration > 0 ? duration : 0, MILLISECOND);
    buffer_append(out, SLICE("ms"));
}

void clock_write_exact(Buffer *out, Nanos duration) {
    if (duration < 0)
        buffer_append_byte(out, '-');
    uint64_t left = duration < 0 ? -(uint64_t)duration : (uint64_t)duration;
    const Unit *unit = units;
    while (unit->length > MILLISECOND &&
           (left < (uint64_t)unit->length ||
            (unit->length > SECOND && left % (uint64_t)unit->length != 0)))
        unit++;
    uint64_t place = (uint64_t)unit->length;
    buffer_append_unsigned(out, left / place);
    left %= place;
    if (left)
        buffer_append_byte(out, '.');
    while (left) {
        place /= 10;
        buffer_append_unsigned(out, left / place);
        left %= place;
    }
    buffer_append_text(out, unit->name);
}

// The starts of the years 0 and 10000.
#define FIRST_SECOND ((int64_t)-62167219200)
#define END_SECOND ((int64_t)253402300800)

enum { UNSET = -1 };

typedef struct {
    int year, month, day, hour, minute, second, minutes_east;
    uint32_t nanos;
} Date;

// Reads the digits that start the text, if there are `fewest` to `most` of them.
static bool take_number(Slice *text, size_t fewest, size_t most, int *number) {
    Slice rest = *text;
    const Slice digits = slice_consume_digits(&rest);
    uint64_t read = 0;
    if (digits.len < fewest || digits.len > most || !slice_to_unsigned(digits, INT32_MAX, &read))
        return false;
    *number = (int)read;
    *text = rest;
    return true;
}

static bool read_time(Slice token, Date *date) {
    Date read = *date;
    if (!take_number(&token, 1, 2, &read.hour) || !slice_consume_one_of(&token, ":") ||
        !take_number(&token, 1, 2, &read.minute) || !slice_consume_one_of(&token, ":") ||
        !take_number(&token, 1, 2, &read.second))
        return false;
    *date = read;
    return true;
}

static bool read_month(Slice token, int *month) {
    static const char *const names[] = {"jan", "feb", "mar", "apr", "may", "jun",
                                        "jul", "aug", "sep", "oct", "nov", "dec"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (slice_equal_caseless(slice_take(token, 3), slice_of(names[i]))) {
            *month = (int)i;
            return true;
        }
    }
    return false;
}

// A token is the first part of a date that it fits and that is still missing.
static void read_date_token(Slice token, Date *date) {
    bool is_read = (date->hour == UNSET && read_time(token, date)) ||
                   (date->day == UNSET && take_number(&token, 1, 2, &date->day)) ||
                   (date->month == UNSET && read_month(token, &date->month));
    if (!is_read && date->year == UNSET)
        take_number(&token, 2, 4, &date->year);
}

static bool is_date_delimiter(char c) {
    return c == '\t' || (c >= ' ' && c <= '/') || (c >= ';' && c <= '@') ||
           (c >= '[' && c <= '`') || (c >= '{' && c <= '~');
}

static bool is_day(Date date) {
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    return date.month >= 0 && date.month < 12 && date.day >= 1 &&
           date.day <= days[date.month] + (date.month == 1 && is_leap);
}

static bool is_time_of_day(Date date) {
    return date.hour != UNSET && date.hour <= 23 && date.minute <= 59 && date.second <= 60;
}

static int64_t seconds_of(Date date) {
    struct tm parts = {.tm_year = date.year - 1900,
                       .tm_mon = date.month,
                       .tm_mday = date.day,
                       .tm_hour = date.hour,
                       .tm_min = date.minute - date.minutes_east};
    return timegm(&parts) + date.second;
}

bool instant_parse_cookie_date(Slice text, int64_t *seconds) {
    Date date = {UNSET, UNSET, UNSET, UNSET, UNSET, UNSET, 0, 0};
    while (text.len) {
        size_t len = 0;
        while (len < text.len && !is_date_delimiter(text.data[len]))
            len++;
        read_date_token(slice_take(text, len), &date);
        text = slice_skip(text, len + 1);
    }
    if (date.year != UNSET && date.year < 100)
        date.year += date.year >= 70 ? 1900 : 2000;
    if (date.year < 1601 || date.second > 59 || !is_day(date) || !is_time_of_day(date))
        return false;
    *seconds = seconds_of(date);
    return true;
}

// The cookie rules read all three forms, but would take a date in any other zone for GMT.
static bool parse_http_date(Slice text, int64_t *seconds) {
    bool is_asctime = text.len == strlen("Sun Nov  6 08:49:37 1994") && text.data[3] == ' ' &&
                      text.data[13] == ':' &&
                      slice_to_unsigned(slice_skip(text, 20), INT32_MAX, &(uint64_t){0});
    return (is_asctime || slice_ends_with(text, SLICE(" GMT"))) &&
           instant_parse_cookie_date(text, seconds);
}

static bool take_full_date(Slice *text, Date *date) {
    bool taken = take_number(text, 4, 4, &date->year) && slice_consume_one_of(text, "-") &&
                 take_number(text, 2, 2, &date->month) && slice_consume_one_of(text, "-") &&
                 take_number(text, 2, 2, &date->day);
    date->month--;
    return taken && is_day(*date);
}

static bool take_fraction(Slice *text, uint32_t *nanos) {
    *nanos = 0;
    if (!slice_consume_one_of(text, "."))
        return true;
    const Slice digits = slice_consume_digits(text);
    for (size_t i = 0; i < 9; i++)
        *nanos = *nanos * 10 + (i < digits.len ? (uint32_t)(digits.data[i] - '0') : 0);
    return digits.len > 0;
}

static bool take_offset(Slice *text, int *minutes_east) {
    int sign = slice_starts_with(*text, SLICE("-")) ? -1 : 1, hours = 0, minutes = 0;
    bool taken = slice_consume_one_of(text, "Zz") ||
                 (slice_consume_one_of(text, "+-") && take_number(text, 2, 2, &hours) &&
                  slice_consume_one_of(text, ":") && take_number(text, 2, 2, &minutes));
    *minutes_east = sign * (hours * 60 + minutes);
    return taken && hours <= 23 && minutes <= 59;
}

static bool read_full_time(Slice text, Date *date) {
    return take_number(&text, 2, 2, &date->hour) && slice_consume_one_of(&text, ":") &&
           take_number(&text, 2, 2, &date->minute) && slice_consume_one_of(&text, ":") &&
           take_number(&text, 2, 2, &date->second) && take_fraction(&text, &date->nanos) &&
           take_offset(&text, &date->minutes_east) && !text.len && is_time_of_day(*date);
}

bool instant_is_date(Slice text) {
    return take_full_date(&text, &(Date){0}) && !text.len;
}

bool instant_is_time(Slice text) {
    Date date = {0};
    return read_full_time(text, &date) &&
           (date.second < 60 ||
            (date.hour * 60 + date.minute - date.minutes_east + 1) % (24 * 60) == 0);
}

bool instant_is_date_time(Slice text) {
    return take_full_date(&text, &(Date){0}) && slice_consume_one_of(&text, "Tt") &&
           instant_is_time(text);
}

static bool is_in_range(Instant instant) {
    return instant.seconds >= FIRST_SECOND && instant.seconds < END_SECOND;
}

bool instant_parse(Slice text, Instant *instant) {
    *instant = (Instant){0};
    Slice rest = text;
    Date date = {0};
    if (!take_full_date(&rest, &date) || !slice_consume_one_of(&rest, "Tt ") ||
        !read_full_time(rest, &date))
        return parse_http_date(text, &instant->seconds);
    *instant = (Instant){seconds_of(date), date.nanos};
    return is_in_range(*instant);
}

void instant_write(Buffer *out, Instant instant) {
    struct tm parts = {0};
    gmtime_r(&(time_t){instant.seconds}, &parts);
    buffer_format(out, "%04d-%02d-%02dT%02d:%02d:%02d", parts.tm_year + 1900, parts.tm_mon + 1,
                  parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
    int digits = 9;
    for (; digits > 0 && instant.nanos % 1000 == 0; digits -= 3)
        instant.nanos /= 1000;
    if (digits)
        buffer_format(out, ".%0*u", digits, instant.nanos);
    buffer_append_byte(out, 'Z');
}

int instant_compare(Instant a, Instant b) {
    if (a.seconds != b.seconds)
        return a.seconds < b.seconds ? -1 : 1;
    return (a.nanos > b.nanos) - (a.nanos < b.nanos);
}

bool instant_add(Instant start, Nanos duration, Instant *sum) {
    // A second is borrowed, so that what is divided is never negative.
    Nanos nanos = SECOND + start.nanos + duration % SECOND;
    *sum = (Instant){start.seconds - 1 + duration / SECOND + nanos / SECOND,
                     (uint32_t)(nanos % SECOND)};
    return is_in_range(*sum);
}

bool instant_subtract(Instant a, Instant b, Nanos *difference) {
    return !__builtin_mul_overflow(a.seconds - b.seconds, SECOND, difference) &&
           !__builtin_add_overflow(*difference, (Nanos)a.nanos - b.nanos, difference);
}
