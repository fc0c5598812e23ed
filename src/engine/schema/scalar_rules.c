#include "schema/scalar_rules.h"

#include "value/number.h"

#include <unistr.h>

enum { MAX_SAFE_DIGITS = 18, MAX_CHARACTER_BYTES = 4 };

// A number, with its whole part read once for all of its bounds.
typedef struct {
    Slice text;
    int64_t whole;
    bool has_whole; // false for a long number, or one with an exponent
    bool has_fraction;
} Measure;

static Measure measure(Slice text) {
    Measure number = {.text = text};
    bool negative = text.data[0] == '-';
    if (text.len > MAX_SAFE_DIGITS)
        return number;
    for (size_t i = negative; i < text.len; i++) {
        char c = text.data[i];
        if (c > '9')
            return number;
        number.has_fraction |= c == '.';
        if (!number.has_fraction)
            number.whole = number.whole * 10 + (c - '0');
    }
    number.whole = negative ? -number.whole : number.whole;
    number.has_whole = true;
    return number;
}

static inline int compare(const Measure *number, const Bound *bound) {
    if (number->has_whole && bound->is_integer &&
        (number->whole != bound->integer || !number->has_fraction))
        return (number->whole > bound->integer) - (number->whole < bound->integer);
    return number_compare(number->text, bound->text);
}

static bool is_multiple(const Measure *number, const Bound *divisor) {
    if (number->has_whole && !number->has_fraction && divisor->is_integer)
        return number->whole % divisor->integer == 0;
    return number_is_multiple(number->text, divisor->text);
}

static bool reject_bound(Walk *walk, const Subject *subject, const char *keyword,
                         const char *relation, const Bound *bound) {
    return walk_reject(walk, subject, keyword, "must be %s %.*s", relation, SLICE_ARG(bound->text));
}

static inline bool check_format(Walk *walk, const Format *format, const Subject *subject) {
    return !format || format->kind != subject->value.kind ||
           format->accepts(value_text(subject->value)) ||
           walk_reject(walk, subject, "format", "must be %s", format->words);
}

bool scalar_rules_check_number(Walk *walk, const Schema *schema, const Subject *subject) {
    const Bound *min = &schema->number.minimum, *above = &schema->number.exclusive_minimum;
    const Bound *max = &schema->number.maximum, *below = &schema->number.exclusive_maximum;
    const Bound *divisor = &schema->number.multiple_of;
    Measure number = measure(value_text(subject->value));
    return (!min->text.data || compare(&number, min) >= 0 ||
            reject_bound(walk, subject, "minimum", "at least", min)) &&
           (!above->text.data || compare(&number, above) > 0 ||
            reject_bound(walk, subject, "exclusiveMinimum", "above", above)) &&
           (!max->text.data || compare(&number, max) <= 0 ||
            reject_bound(walk, subject, "maximum", "at most", max)) &&
           (!below->text.data || compare(&number, below) < 0 ||
            reject_bound(walk, subject, "exclusiveMaximum", "below", below)) &&
           (!divisor->text.data || is_multiple(&number, divisor) ||
            reject_bound(walk, subject, "multipleOf", "a multiple of", divisor)) &&
           check_format(walk, schema->format, subject);
}

static bool check_length(Walk *walk, Range length, const Subject *subject) {
    static const SizeWords words = {"minLength", "maxLength", "character"};
    Slice text = value_text(subject->value);
    size_t fewest = (text.len + MAX_CHARACTER_BYTES - 1) / MAX_CHARACTER_BYTES;
    if (fewest >= length.min && text.len <= length.max)
        return true;
    size_t count = u8_mbsnlen((const uint8_t *)text.data, text.len);
    return walk_check_size(walk, subject, count, length, &words);
}

bool scalar_rules_check_string(Walk *walk, const Schema *schema, const Subject *subject) {
    const SchemaPattern *pattern = &schema->string.pattern;
    return check_length(walk, schema->string.length, subject) &&
           (!pattern->compiled ||
            walk_match(walk, pattern, value_text(subject->value), subject->path) ||
            walk_reject(walk, subject, "pattern", "must match %.*s", SLICE_ARG(pattern->source))) &&
           check_format(walk, schema->format, subject);
}
