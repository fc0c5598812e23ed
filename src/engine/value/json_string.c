#include "value/json_string.h"

#include "base/encoding.h"

#include <unistr.h>

enum {
    UNIT_ESCAPE_LEN = sizeof "\\u0000" - 1,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 0x3ff,
    SHORT_RUN = 16,
};

#define MEANING(letter, character) [letter] = (character),
// NUL where the byte is no such letter.
static const char letter_meanings[UINT8_MAX + 1] = {JSON_LETTER_ESCAPES(MEANING)};

// What the escape at `at` stands for if it has one letter; else NUL.
static inline char read_letter(const char *at, const char *end) {
    return letter_meanings[end - at >= 2 ? (unsigned char)at[1] : 0];
}

static inline bool read_unit(Slice text, uint32_t *unit) {
    if (text.len < UNIT_ESCAPE_LEN || text.data[0] != '\\' || text.data[1] != 'u')
        return false;
    int a = encoding_hex_digit(text.data[2]), b = encoding_hex_digit(text.data[3]);
    int c = encoding_hex_digit(text.data[4]), d = encoding_hex_digit(text.data[5]);
    if ((a | b | c | d) < 0)
        return false;
    *unit = (uint32_t)(a << 12 | b << 8 | c << 4 | d);
    return true;
}

static bool is_surrogate(uint32_t unit, uint32_t half) {
    return (unit | SURROGATE_BITS) == (half | SURROGATE_BITS);
}

// One \u escape, or a surrogate pair. 0 if the text starts with neither.
static inline __attribute__((always_inline)) size_t read_units(Slice text, uint32_t *character) {
    uint32_t unit = 0, low = 0;
    if (!read_unit(text, &unit))
        return 0;
    if (is_surrogate(unit, HIGH_SURROGATE) && read_unit(slice_skip(text, UNIT_ESCAPE_LEN), &low) &&
        is_surrogate(low, LOW_SURROGATE)) {
        *character = 0x10000 + ((unit & SURROGATE_BITS) << 10) + (low & SURROGATE_BITS);
        return 2 * (size_t)UNIT_ESCAPE_LEN;
    }
    bool half = is_surrogate(unit, HIGH_SURROGATE) || is_surrogate(unit, LOW_SURROGATE);
    *character = half ? 0xfffd : unit;
    return UNIT_ESCAPE_LEN;
}

size_t json_string_read_escape(Slice text, uint32_t *character) {
    *character = (unsigned char)read_letter(text.data, text.data + text.len);
    return *character ? 2 : read_units(text, character);
}

// From a byte above 127 to the end of the run, or to a byte above 127 that is not valid UTF-8.
static const char *skip_unicode(const char *at, const char *end) {
    const char *stop = json_string_run(at, end, JSON_RUN_ANY);
    const uint8_t *invalid = u8_check((const uint8_t *)at, (size_t)(stop - at));
    return invalid ? (const char *)invalid : stop;
}

static inline const char *end_of_run(const char *at, const char *end) {
    at = json_string_run(at, end, JSON_RUN_ASCII);
    return at < end && (unsigned char)*at > 127 ? skip_unicode(at, end) : at;
}

// 0 if the escape is bad.
static inline size_t measure_escape(const char *at, const char *end) {
    uint32_t unit = 0;
    if (read_letter(at, end))
        return 2;
    return read_unit((Slice){at, (size_t)(end - at)}, &unit) ? UNIT_ESCAPE_LEN : 0;
}

static JsonStringScan stop_at(const char *at, const char *end, bool escaped) {
    const char *expected = at == end                  ? "a closing quote"
                           : *at == '"'               ? NULL
                           : *at == '\\'              ? "an escape such as \\n or \\u00e9"
                           : (unsigned char)*at > 127 ? "valid UTF-8"
                                                      : "an escape for the control character";
    return (JsonStringScan){.stop = at, .expected = expected, .escaped = escaped};
}

JsonStringScan json_string_scan(const char *at, const char *end) {
    for (bool escaped = false;; escaped = true) {
        at = end_of_run(at, end);
        size_t len = at < end && *at == '\\' ? measure_escape(at, end) : 0;
        if (len == 0)
            return stop_at(at, end, escaped);
        at += len;
    }
}

// Whole words go where there is room, as most runs are short. No escape is shorter than what it
// stands for, so there is as much room left as text.
static inline char *copy_run(char *out, const char *at, const char *stop, const char *end) {
    size_t len = (size_t)(stop - at);
    if (len <= SHORT_RUN && end - at >= SHORT_RUN)
        memcpy(out, at, SHORT_RUN);
    else
        memcpy(out, at, len);
    return out + len;
}

JsonStringScan json_string_decode(const char *at, const char *end, char *room, size_t *len) {
    char *out = room;
    for (bool escaped = false;; escaped = true) {
        const char *stop = end_of_run(at, end);
        out = copy_run(out, at, stop, end);
        bool is_escape = stop < end && *stop == '\\';
        char meaning = read_letter(stop, end);
        if (is_escape && meaning) {
            *out++ = meaning;
            at = stop + 2;
            continue;
        }
        uint32_t character = 0;
        at = stop + (is_escape ? read_units((Slice){stop, (size_t)(end - stop)}, &character) : 0);
        if (at == stop) {
            *len = (size_t)(out - room);
            return stop_at(at, end, escaped);
        }
        out += u8_uctomb((uint8_t *)out, character, 4);
    }
}
