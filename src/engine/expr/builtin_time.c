// The functions on times.
#include "expr/function.h"

#include <locale.h>
#include <time.h>

// Those of strftime that depend on no time zone, and two for a fraction of a second.
static const char directives[] = "YymdebBaAHMSFTz%Lf";
static const char unknown_directive[] =
    "a format may have %Y %y %m %d %e %b %B %a %A %H %M %S %L %f %F %T %z and %%";

// The explorer sets the user's locale, which must not change a month's name. glibc hands out the
// same object each time, so there is nothing to free.
static locale_t c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static bool is_format(Slice format) {
    for (size_t i = 0; i < format.len; i++)
        if (format.data[i] == '%' && !ascii_is_one_of(slice_at(format, ++i), directives))
            return false;
    return true;
}

// These two return what follows, or NULL where the text does not fit.
static const char *read_fraction(const char *text, uint32_t *nanos) {
    if (!ascii_is_digit(*text))
        return NULL;
    for (uint32_t place = SECOND / 10; ascii_is_digit(*text); place /= 10)
        *nanos += place * (uint32_t)(*text++ - '0');
    return text;
}

static const char *read_parts(const char *text, Slice format, struct tm *parts, uint32_t *nanos) {
    for (size_t i = 0; text && i < format.len; i++) {
        if (format.data[i] != '%')
            text = *text && *text == format.data[i] ? text + 1 : NULL;
        else if (ascii_is_one_of(format.data[++i], "Lf"))
            text = read_fraction(text, nanos);
        else
            text = strptime_l(text, (char[]){'%', format.data[i], 0}, parts, c_locale());
    }
    return text;
}

static Value read_formatted(Evaluator *evaluator, const Node *call, Slice text, Slice format) {
    if (!is_format(format))
        return evaluator_fail(evaluator, call, unknown_directive);
    text = arena_copy(evaluator->arena, text);
    struct tm parts = {.tm_year = 70, .tm_mday = 1};
    uint32_t nanos = 0;
    if (read_parts(text.data, format, &parts, &nanos) != text.data + text.len)
        return evaluator_fail(evaluator, call, "the text does not fit the format");
    // timegm moves 30 February into March.
    struct tm day = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = parts.tm_mday};
    const int64_t midnight = timegm(&day);
    const Nanos since =
        ((parts.tm_hour * 60L + parts.tm_min) * 60 + parts.tm_sec - parts.tm_gmtoff) * SECOND;
    Instant instant;
    if (day.tm_mday != parts.tm_mday || !instant_add((Instant){midnight, nanos}, since, &instant))
        return evaluator_fail(evaluator, call, "there is no such day");
    return value_time(instant);
}

// In whole microseconds, because many servers refuse a finer fraction.
Value builtin_now(Evaluator *evaluator, UNUSED const Node *call, UNUSED const Value *arguments) {
    EvalState *state = evaluator->state;
    if (!state->now)
        state->now = clock_wall();
    Nanos now = state->now - state->now % MICROSECOND;
    return value_time((Instant){now / SECOND, (uint32_t)(now % SECOND)});
}

Value builtin_time(Evaluator *evaluator, const Node *call, const Value *arguments) {
    if (arguments[0].kind == VALUE_TIME)
        return arguments[0];
    if (call->operand_count)
        return read_formatted(evaluator, call, value_text(arguments[0]), value_text(arguments[1]));
    Instant instant;
    if (instant_parse(value_text(arguments[0]), &instant))
        return value_time(instant);
    return evaluator_fail(
        evaluator, call,
        "the text is neither a time with its zone, such as 2024-05-31T09:30:00Z, nor an HTTP date");
}

Value builtin_unix(Evaluator *evaluator, UNUSED const Node *call, const Value *arguments) {
    return value_integer(evaluator->arena, arguments[0].seconds);
}

static void write_directive(Buffer *out, char directive, const struct tm *parts, uint32_t nanos) {
    char text[32];
    if (directive == 'L') {
        buffer_format(out, "%03u", nanos / (uint32_t)MILLISECOND);
    } else if (directive == 'f') {
        buffer_format(out, "%06u", nanos / (uint32_t)MICROSECOND);
    } else if (directive == 'Y') {
        buffer_format(out, "%04d", parts->tm_year + 1900);
    } else if (directive == 'F') {
        buffer_format(out, "%04d-%02d-%02d", parts->tm_year + 1900, parts->tm_mon + 1,
                      parts->tm_mday);
    } else {
        size_t len = strftime_l(text, sizeof text, (char[]){'%', directive, 0}, parts, c_locale());
        buffer_append(out, (Slice){text, len});
    }
}

Value builtin_format_time(Evaluator *evaluator, const Node *call, const Value *arguments) {
    const Instant instant = value_instant(arguments[0]);
    const Slice format = value_text(arguments[1]);
    if (!is_format(format))
        return evaluator_fail(evaluator, call, unknown_directive);
    struct tm parts = {0};
    gmtime_r(&(time_t){instant.seconds}, &parts);
    Buffer text = {.ceiling = EVALUATOR_MAX_TEXT};
    for (size_t i = 0; i < format.len; i++) {
        if (format.data[i] == '%')
            write_directive(&text, format.data[++i], &parts, instant.nanos);
        else
            buffer_append_byte(&text, format.data[i]);
    }
    return builtin_finish_text(evaluator, call, &text);
}

Value builtin_from_unix(Evaluator *evaluator, const Node *call, const Value *arguments) {
    Arena *arena = evaluator->arena;
    const Slice given = value_text(arguments[0]);
    Slice whole, rest;
    int64_t seconds = 0, nanos = 0;
    Instant instant;
    Error error;
    if (number_round(given, 0, arena, &whole, &error) && number_to_int64(whole, &seconds) &&
        seconds > INT64_MIN / 2 && seconds < INT64_MAX / 2 &&
        number_apply(NUMBER_SUBTRACT, given, whole, arena, &rest, &error) &&
        number_apply(NUMBER_MULTIPLY, rest, SLICE("1e9"), arena, &rest, &error) &&
        number_round(rest, 0, arena, &rest, &error) && number_to_int64(rest, &nanos) &&
        instant_add((Instant){seconds, 0}, nanos, &instant))
        return value_time(instant);
    return evaluator_fail(evaluator, call,
                          "that is outside the years 0 to 9999; divide milliseconds by 1000");
}
