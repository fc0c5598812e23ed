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

static Slice take_between(Slice *text, char low, char high) {
    size_t count = 0;
    while (count < text->len && text->data[count] >= low && text->data[count] <= high)
        count++;
    Slice taken = slice_take(*text, count);
    *text = slice_skip(*text, count);
    return taken;
}

static bool add_term(Slice *text, Nanos *sum) {
    Slice whole = take_between(text, '0', '9');
    Slice fraction = {0};
    if (slice_starts_with(*text, SLICE("."))) {
        *text = slice_skip(*text, 1);
        fraction = take_between(text, '0', '9');
        if (fraction.len == 0)
            return false;
    }
    Slice name = take_between(text, 'a', 'z');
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
