#include "value/json_string.h"

#include "base/encoding.h"

#include <unistr.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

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

const char *json_string_valid_run_portably(const char *at, const char *end) {
    at = json_string_run(at, end, JSON_RUN_ASCII);
    if (at == end || (unsigned char)*at <= 127)
        return at;
    const char *stop = json_string_run(at, end, JSON_RUN_ANY);
    const uint8_t *invalid = u8_check((const uint8_t *)at, (size_t)(stop - at));
    return invalid ? (const char *)invalid : stop;
}

#ifdef __x86_64__
#define AVX2 __attribute__((target("avx2")))

typedef uint8_t Block __attribute__((vector_size(32)));

// A bit for each byte of which a comparison holds.
#define BITS(truths) ((uint64_t)(uint32_t)_mm256_movemask_epi8((__m256i)(truths)))

static inline AVX2 Block block_at(const char *at) {
    return (Block)_mm256_loadu_si256((const __m256i *)at);
}

// The first bytes of a character that is spelt too long, is a surrogate or is past U+10FFFF.
static inline AVX2 uint64_t find_bad_starts(Block first, Block second) {
    return BITS(((first & 0xfe) == 0xc0) | (first > 0xf4) | ((first == 0xe0) & (second < 0xa0)) |
                ((first == 0xed) & (second >= 0xa0)) | ((first == 0xf0) & (second < 0x90)) |
                ((first == 0xf4) & (second >= 0x90)));
}

// Each block starts with a character. One that has a fault is left to the portable code.
static AVX2 const char *valid_run_with_avx2(const char *at, const char *end) {
    while (end - at > (ptrdiff_t)sizeof(Block)) {
        const Block bytes = block_at(at);
        const uint64_t stops = BITS((bytes < ' ') | (bytes == '"') | (bytes == '\\'));
        const uint64_t high = BITS(bytes);
        if (!(stops | high)) {
            at += sizeof bytes;
            continue;
        }
        const uint64_t inside = (stops ^ (stops - 1)) & UINT32_MAX; // up to and with the first stop
        uint64_t starts = 0, owed = 0;
        if (high & inside) {
            starts = BITS(bytes >= 0xc0);
            owed = starts << 1 | BITS(bytes >= 0xe0) << 2 | BITS(bytes >= 0xf0) << 3;
            if (((owed ^ (high & ~starts)) | find_bad_starts(bytes, block_at(at + 1))) & inside)
                break;
        }
        if (stops)
            return at + __builtin_ctzll(stops);
        at += owed > UINT32_MAX ? (size_t)(63 - __builtin_clzll(starts)) : sizeof bytes;
    }
    return json_string_valid_run_portably(at, end);
}
#endif

const char *json_string_valid_run(const char *at, const char *end) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return valid_run_with_avx2(at, end);
#endif
    return json_string_valid_run_portably(at, end);
}

// Most runs between two escapes are short, and not worth a call.
static inline const char *end_of_run(const char *at, const char *end) {
    if (end - at >= (ptrdiff_t)sizeof(JsonBytes)) {
        size_t len = json_string_short_run(at, JSON_RUN_ASCII);
        at += len;
        if (len < sizeof(JsonBytes) && (unsigned char)*at <= 127)
            return at;
    }
    return json_string_valid_run(at, end);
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
