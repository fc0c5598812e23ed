// The inside of a JSON string, for the parser and the writer.
#pragma once

#include "base/arena.h"

#include <endian.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef enum {
    JSON_RUN_ASCII, // also ends at a byte above 127
    JSON_RUN_ANY,
} JsonRun;

// Sixteen bytes at once, which every 64-bit CPU has instructions for.
typedef int8_t JsonBytes __attribute__((vector_size(16)));

static inline JsonBytes json_bytes_at(const char *at) {
    JsonBytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

// How many bytes of a comparison's result are false before the first that is true.
static inline size_t json_bytes_first(JsonBytes truths) {
#ifdef __SSE2__
    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)truths) |
                                   1U << sizeof truths);
#else
    typedef uint64_t Words __attribute__((vector_size(16)));
    const Words words = (Words)truths;
    return words[0]   ? (size_t)__builtin_ctzll(le64toh(words[0])) / 8
           : words[1] ? 8 + (size_t)__builtin_ctzll(le64toh(words[1])) / 8
                      : sizeof truths;
#endif
}

// How many of the sixteen bytes at `at` stand for themselves.
static inline size_t json_string_short_run(const char *at, JsonRun run) {
    const JsonBytes bytes = json_bytes_at(at);
    const JsonBytes low = run == JSON_RUN_ASCII ? bytes < ' ' : (bytes & ~31) == 0;
    return json_bytes_first(low | (bytes == '"') | (bytes == '\\'));
}

// The end of the bytes that stand for themselves: the first quote, backslash or control character.
static inline const char *json_string_run(const char *at, const char *end, JsonRun run) {
    for (; end - at >= (ptrdiff_t)sizeof(JsonBytes); at += sizeof(JsonBytes)) {
        size_t len = json_string_short_run(at, run);
        if (len < sizeof(JsonBytes))
            return at + len;
    }
    unsigned char highest = run == JSON_RUN_ASCII ? 127 : 255;
    while (at < end && (unsigned char)*at >= ' ' && (unsigned char)*at <= highest && *at != '"' &&
           *at != '\\')
        at++;
    return at;
}

// As JSON_RUN_ANY, but it also ends where the text is not valid UTF-8. The first uses AVX2 where
// the CPU has that, and else is the second.
const char *json_string_valid_run(const char *at, const char *end);
const char *json_string_valid_run_portably(const char *at, const char *end);

// Each escape of one letter, and the character that it stands for.
// clang-format off
#define JSON_LETTER_ESCAPES(X) \
    X('"', '"') X('\\', '\\') X('/', '/') X('b', '\b') X('f', '\f') X('n', '\n') X('r', '\r') \
    X('t', '\t')
// clang-format on

typedef struct {
    const char *stop;     // the closing quote, or the fault
    const char *expected; // what should have stood at a fault; NULL if there is none
    bool escaped;
} JsonStringScan;

// Checks the rest of a string, from a place between two characters.
JsonStringScan json_string_scan(const char *at, const char *end);

// Reads the escape that starts `text`, a surrogate pair as one. Returns its length, 0 if it is bad.
size_t json_string_read_escape(Slice text, uint32_t *character);

// Scans, and in the same pass writes the `len` bytes that the string stands for. `room` has as
// many bytes as there are up to `end`.
JsonStringScan json_string_decode(const char *at, const char *end, char *room, size_t *len);
