#include "import/openapi/sample_scalar.h"

#include "base/buffer.h"
#include "value/number.h"
#include "value/pattern.h"

enum { MAX_STRING_LENGTH = 1024 };

static const char *const formats[][2] = {
    {"date", "2024-01-31"},
    {"date-time", "2024-01-31T12:00:00Z"},
    {"time", "12:00:00Z"},
    {"duration", "P1D"},
    {"email", "user@example.com"},
    {"hostname", "example.com"},
    {"ipv4", "192.0.2.1"},
    {"ipv6", "2001:db8::1"},
    {"uri", "https://example.com/"},
    {"url", "https://example.com/"},
    {"uuid", "00000000-0000-4000-8000-000000000001"},
    {"byte", "c3RyaW5n"},
    {"json", "{}"},
};

typedef struct {
    Slice number; // empty where there is none
    bool exclusive;
} Bound;

static Slice number_keyword(const Shape *shape, const char *name) {
    Value value = shape_keyword(shape, name).value;
    return value.kind == VALUE_NUMBER ? value_text(value) : SLICE("");
}

// In 3.0 the exclusive keyword is a flag on the other; in 3.1 it is a number.
static Bound bound(const Shape *shape, const char *inclusive, const char *exclusive) {
    Value flag = shape_keyword(shape, exclusive).value;
    if (flag.kind == VALUE_NUMBER)
        return (Bound){value_text(flag), true};
    return (Bound){number_keyword(shape, inclusive), value_equal(flag, value_boolean(true))};
}

static bool is_ordered(Slice low, Slice high, bool strictly) {
    return !low.len || !high.len || number_compare(low, high) < (strictly ? 0 : 1);
}

// Empty if an operand is, or on a fault.
static Slice apply(Slice a, NumberOperation operation, Slice b, Arena *arena) {
    Slice result;
    Error error;
    return a.len && b.len && number_apply(operation, a, b, arena, &result, &error) ? result
                                                                                   : SLICE("");
}

static Slice multiple_near(Slice number, Slice step, Arena *arena) {
    return apply(number, NUMBER_SUBTRACT, apply(number, NUMBER_REMAINDER, step, arena), arena);
}

Value sample_scalar_number(const Shape *shape, Arena *arena) {
    Bound low = bound(shape, "minimum", "exclusiveMinimum");
    Bound high = bound(shape, "maximum", "exclusiveMaximum");
    Slice step = number_keyword(shape, "multipleOf");
    step = step.len ? step : SLICE("1");
    Slice above = multiple_near(low.number, step, arena);
    Slice below = multiple_near(high.number, step, arena);
    Slice candidates[] = {
        step,
        above,
        apply(above, NUMBER_ADD, step, arena),
        below,
        apply(below, NUMBER_SUBTRACT, step, arena),
        apply(apply(low.number, NUMBER_ADD, high.number, arena), NUMBER_DIVIDE, SLICE("2"), arena),
    };
    for (const Slice *number = candidates; number < candidates + COUNT_OF(candidates); number++)
        if (number->len && is_ordered(low.number, *number, low.exclusive) &&
            is_ordered(*number, high.number, high.exclusive))
            return value_of_text(VALUE_NUMBER, *number);
    return value_of_text(VALUE_NUMBER, step);
}

size_t sample_scalar_count(const Shape *shape, const char *keyword, size_t otherwise, size_t max) {
    uint64_t count;
    if (!slice_to_unsigned(number_keyword(shape, keyword), UINT64_MAX, &count))
        return otherwise;
    return count < max ? count : max;
}

static Value plain_string(const Shape *shape, Arena *arena) {
    Value format = shape_keyword(shape, "format").value;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (value_equal(format, value_string(slice_of(formats[i][0]))))
            return value_string(slice_of(formats[i][1]));
    size_t least = sample_scalar_count(shape, "minLength", 0, MAX_STRING_LENGTH);
    size_t most = sample_scalar_count(shape, "maxLength", MAX_STRING_LENGTH, MAX_STRING_LENGTH);
    Buffer text = {0};
    buffer_append_text(&text, "string");
    if (text.len < least)
        buffer_append_repeated(&text, 'x', least - text.len);
    return value_string(slice_take(buffer_finish(&text, arena), most));
}

// A run of digits or letters suits most patterns of ids and codes.
static Slice run_that_matches(const Shape *shape, const Pattern *pattern) {
    static const char *const runs[] = {"1111111111111111111111111111111111111111",
                                       "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
                                       "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"};
    size_t longest = strlen(runs[0]), least = sample_scalar_count(shape, "minLength", 1, SIZE_MAX);
    for (size_t len = least ? least : 1;
         len <= sample_scalar_count(shape, "maxLength", longest, longest); len++)
        for (size_t i = 0; i < COUNT_OF(runs); i++)
            if (pattern_match(pattern, (Slice){runs[i], len}, NULL) == PATTERN_MATCH)
                return (Slice){runs[i], len};
    return SLICE("");
}

Value sample_scalar_string(const Shape *shape, Arena *arena, Slice *defect) {
    Value plain = plain_string(shape, arena), source = shape_keyword(shape, "pattern").value;
    if (source.kind != VALUE_STRING)
        return plain;
    Arena scratch = {0};
    const Pattern *pattern =
        pattern_compile(value_text(source), PATTERN_ECMA, &scratch, &(Error){0});
    Slice match = !pattern ? SLICE("")
                  : pattern_match(pattern, value_text(plain), NULL) == PATTERN_MATCH
                      ? value_text(plain)
                      : run_that_matches(shape, pattern);
    arena_free(&scratch);
    if (!match.len)
        *defect = arena_format(arena, "a string must match %.*s", SLICE_ARG(value_text(source)));
    return match.len ? value_string(match) : plain;
}
