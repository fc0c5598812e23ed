// Bytes as pointer and length. A slice owns nothing and is not NUL-terminated.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Classes of bytes. Unlike those of <ctype.h>, they do not follow the locale that the explorer
// sets.

static inline bool ascii_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool ascii_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool ascii_is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static inline bool ascii_is_alnum(char c) {
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static inline bool ascii_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

// NUL is in no set.
static inline bool ascii_is_one_of(char c, const char *set) {
    return c && strchr(set, c);
}

static inline char ascii_lower(char c) {
    return (char)(ascii_is_upper(c) ? c + ('a' - 'A') : c);
}

typedef struct {
    const char *data;
    size_t len;
} Slice;

#define SLICE(literal) ((Slice){"" literal, sizeof(literal) - 1})
// The two arguments of a "%.*s".
#define SLICE_ARG(slice) (int)(slice).len, (slice).data ? (slice).data : ""
#define SLICE_NOT_FOUND SIZE_MAX
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline Slice slice_of(const char *text) {
    return (Slice){text, strlen(text)};
}

static inline bool slice_equal(Slice a, Slice b) {
    // The first byte spares most calls.
    return a.len == b.len &&
           (a.len == 0 || (a.data[0] == b.data[0] && memcmp(a.data, b.data, a.len) == 0));
}

static inline bool slice_is(Slice slice, const char *text) {
    return slice_equal(slice, slice_of(text));
}

// The byte at the offset, or NUL outside the slice.
static inline char slice_at(Slice slice, size_t offset) {
    return (char)(offset < slice.len ? slice.data[offset] : 0);
}

// At most the first `count` bytes.
static inline Slice slice_take(Slice slice, size_t count) {
    return (Slice){slice.data, count < slice.len ? count : slice.len};
}

// What follows the first `count` bytes, if anything.
static inline Slice slice_skip(Slice slice, size_t count) {
    size_t skipped = count < slice.len ? count : slice.len;
    return skipped ? (Slice){slice.data + skipped, slice.len - skipped} : slice;
}

// "Caseless" folds ASCII letters only, as HTTP does.
bool slice_equal_caseless(Slice a, Slice b);
int slice_compare(Slice a, Slice b);
int slice_compare_caseless(Slice a, Slice b);
bool slice_starts_with(Slice slice, Slice prefix);
bool slice_ends_with(Slice slice, Slice suffix);
bool slice_starts_with_caseless(Slice slice, Slice prefix);
bool slice_ends_with_caseless(Slice slice, Slice suffix);

static inline bool slice_is_caseless(Slice slice, const char *text) {
    return slice_equal_caseless(slice, slice_of(text));
}

// How many bytes both start with.
size_t slice_shared_start(Slice a, Slice b);

// Whether it is one of the words, which have a space between them.
bool slice_is_among(Slice word, const char *words);
bool slice_is_among_caseless(Slice word, const char *words);

// The offset of the first occurrence, or SLICE_NOT_FOUND.
size_t slice_find(Slice slice, Slice needle);
bool slice_contains(Slice slice, Slice needle);

// Without ASCII white space at either end.
Slice slice_trim(Slice slice);

// Returns what precedes the first separator and leaves what follows it in `rest`. With no
// separator it returns everything and sets `rest->data` to NULL.
Slice slice_split(Slice *rest, char separator);
// What follows the last separator, or everything where there is none.
Slice slice_after_last(Slice slice, char separator);

// These take something off the front of `rest`: the prefix, one of the bytes, all that are among
// them, all before the first that is, or the decimal digits.
bool slice_consume(Slice *rest, Slice prefix);
bool slice_consume_one_of(Slice *rest, const char *bytes);
Slice slice_consume_any(Slice *rest, const char *bytes);
Slice slice_consume_until(Slice *rest, const char *bytes);
Slice slice_consume_digits(Slice *rest);

// Decimal digits only. False if there are none, or the number is above `max`.
bool slice_to_unsigned(Slice digits, uint64_t max, uint64_t *number);

uint64_t slice_hash(Slice slice, uint64_t seed);
