#include "value/json_string.h"

#include "base/encoding.h"

#include <unistr.h>

enum {
    UNIT_ESCAPE_LEN = sizeof "\\u0000" - 1,
    HIGH_SURROGATE = 0xd800,
    LOW_SURROGATE = 0xdc00,
    SURROGATE_BITS = 0x3ff,
};

static bool read_unit(Slice text, uint32_t *unit) {
    if (text.len < UNIT_ESCAPE_LEN || text.data[0] != '\\' || text.data[1] != 'u')
        return false;
    *unit = 0;
    for (size_t i = 2; i < UNIT_ESCAPE_LEN; i++) {
        int digit = encoding_hex_digit(text.data[i]);
        if (digit < 0)
            return false;
        *unit = *unit * 16 + (uint32_t)digit;
    }
    return true;
}

static bool is_surrogate(uint32_t unit, uint32_t half) {
    return (unit | SURROGATE_BITS) == (half | SURROGATE_BITS);
}

size_t json_string_read_escape(Slice text, uint32_t *character) {
    uint32_t unit = 0, low = 0;
    if (!read_unit(text, &unit)) {
        for (size_t i = 0; text.len >= 2 && JSON_ESCAPE_LETTERS[i]; i++) {
            if (JSON_ESCAPE_LETTERS[i] == text.data[1]) {
                *character = (unsigned char)JSON_ESCAPED[i];
                return 2;
            }
        }
        return 0;
    }
    if (is_surrogate(unit, HIGH_SURROGATE) && read_unit(slice_skip(text, UNIT_ESCAPE_LEN), &low) &&
        is_surrogate(low, LOW_SURROGATE)) {
        *character = 0x10000 + ((unit & SURROGATE_BITS) << 10) + (low & SURROGATE_BITS);
        return 2 * (size_t)UNIT_ESCAPE_LEN;
    }
    bool half = is_surrogate(unit, HIGH_SURROGATE) || is_surrogate(unit, LOW_SURROGATE);
    *character = half ? 0xfffd : unit;
    return UNIT_ESCAPE_LEN;
}

JsonStringScan json_string_scan(const char *at, const char *end) {
    for (bool escaped = false;; escaped = true) {
        const char *ascii_end = json_string_run(at, end, JSON_RUN_ASCII);
        at = json_string_run(ascii_end, end, JSON_RUN_ANY);
        const uint8_t *invalid =
            at > ascii_end ? u8_check((const uint8_t *)ascii_end, (size_t)(at - ascii_end)) : NULL;
        if (invalid)
            return (JsonStringScan){.stop = (const char *)invalid, .expected = "valid UTF-8"};
        if (at == end)
            return (JsonStringScan){.stop = at, .expected = "a closing quote"};
        if (*at == '"')
            return (JsonStringScan){.stop = at, .escaped = escaped};
        if (*at != '\\')
            return (JsonStringScan){.stop = at, .expected = "an escape for the control character"};
        uint32_t character = 0;
        size_t len = json_string_read_escape((Slice){at, (size_t)(end - at)}, &character);
        if (len == 0)
            return (JsonStringScan){.stop = at, .expected = "an escape such as \\n or \\u00e9"};
        at += len;
    }
}

Slice json_string_unescape(Slice text, Arena *arena) {
    // No escape is shorter than what it stands for.
    char *start = arena_alloc(arena, text.len), *out = start;
    for (const char *at = text.data, *end = at + text.len; at < end;) {
        const char *escape = json_string_run(at, end, JSON_RUN_ANY);
        out = mempcpy(out, at, (size_t)(escape - at));
        if (escape == end)
            break;
        uint32_t character = 0;
        at = escape + json_string_read_escape((Slice){escape, (size_t)(end - escape)}, &character);
        out += u8_uctomb((uint8_t *)out, character, 4);
    }
    return (Slice){start, (size_t)(out - start)};
}
