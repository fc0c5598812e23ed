// The inside of a JSON string, for the parser and the writer.
#pragma once

#include "base/arena.h"

#include <endian.h>

typedef enum {
    JSON_RUN_ASCII, // also ends at a byte above 127
    JSON_RUN_ANY,
} JsonRun;

// The end of the bytes that stand for themselves: the first quote, backslash or control character.
static inline const char *json_string_run(const char *at, const char *end, JsonRun run) {
    typedef int8_t Bytes __attribute__((vector_size(16)));
    typedef uint64_t Words __attribute__((vector_size(16)));
    for (; end - at >= (ptrdiff_t)sizeof(Bytes); at += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, at, sizeof bytes);
        Bytes low = run == JSON_RUN_ASCII ? bytes < ' ' : (bytes & ~31) == 0;
        Words stops = (Words)(low | (bytes == '"') | (bytes == '\\'));
        if (stops[0])
            return at + __builtin_ctzll(le64toh(stops[0])) / 8;
        if (stops[1])
            return at + 8 + __builtin_ctzll(le64toh(stops[1])) / 8;
    }
    unsigned char highest = run == JSON_RUN_ASCII ? 127 : 255;
    while (at < end && (unsigned char)*at >= ' ' && (unsigned char)*at <= highest && *at != '"' &&
           *at != '\\')
        at++;
    return at;
}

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
