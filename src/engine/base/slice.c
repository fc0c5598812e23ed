#include "base/slice.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static int compare_lengths(Slice a, Slice b) {
    return (a.len > b.len) - (a.len < b.len);
}

bool slice_equal_caseless(Slice a, Slice b) {
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++) {
        if (a.data[i] != b.data[i] && ascii_lower(a.data[i]) != ascii_lower(b.data[i]))
            return false;
    }
    return true;
}

int slice_compare(Slice a, Slice b) {
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : compare_lengths(a, b);
}

int slice_compare_caseless(Slice a, Slice b) {
    for (size_t i = 0; i < a.len && i < b.len; i++) {
        int order = (unsigned char)ascii_lower(a.data[i]) - (unsigned char)ascii_lower(b.data[i]);
        if (order)
            return order;
    }
    return compare_lengths(a, b);
}

bool slice_starts_with(Slice slice, Slice prefix) {
    return slice_equal(slice_take(slice, prefix.len), prefix);
}

bool slice_ends_with(Slice slice, Slice suffix) {
    return slice.len >= suffix.len &&
           slice_equal(slice_skip(slice, slice.len - suffix.len), suffix);
}

bool slice_starts_with_caseless(Slice slice, Slice prefix) {
    return slice_equal_caseless(slice_take(slice, prefix.len), prefix);
}

bool slice_ends_with_caseless(Slice slice, Slice suffix) {
    return slice.len >= suffix.len &&
           slice_equal_caseless(slice_skip(slice, slice.len - suffix.len), suffix);
}

size_t slice_shared_start(Slice a, Slice b) {
    size_t count = 0;
    while (count < a.len && count < b.len && a.data[count] == b.data[count])
        count++;
    return count;
}

static bool is_among(Slice word, const char *words, bool (*equal)(Slice, Slice)) {
    for (Slice rest = slice_of(words); rest.len;) {
        if (equal(slice_split(&rest, ' '), word))
            return true;
    }
    return false;
}

bool slice_is_among(Slice word, const char *words) {
    return is_among(word, words, slice_equal);
}

bool slice_is_among_caseless(Slice word, const char *words) {
    return is_among(word, words, slice_equal_caseless);
}

size_t slice_find(Slice slice, Slice needle) {
    if (needle.len == 0)
        return 0;
    // memchr is many times as fast as memmem, and often settles the matter.
    const char *found = slice.len ? memchr(slice.data, needle.data[0], slice.len) : NULL;
    Slice rest = found ? slice_skip(slice, (size_t)(found - slice.data)) : (Slice){0};
    if (found && !slice_starts_with(rest, needle))
        found = memmem(rest.data, rest.len, needle.data, needle.len);
    return found ? (size_t)(found - slice.data) : SLICE_NOT_FOUND;
}

bool slice_contains(Slice slice, Slice needle) {
    return slice_find(slice, needle) != SLICE_NOT_FOUND;
}

Slice slice_trim(Slice slice) {
    while (slice.len && ascii_is_space(slice.data[0]))
        slice = slice_skip(slice, 1);
    while (slice.len && ascii_is_space(slice.data[slice.len - 1]))
        slice.len--;
    return slice;
}

Slice slice_split(Slice *rest, char separator) {
    Slice whole = *rest;
    const char *found = whole.len ? memchr(whole.data, separator, whole.len) : NULL;
    if (!found) {
        *rest = (Slice){0};
        return whole;
    }
    size_t offset = (size_t)(found - whole.data);
    *rest = slice_skip(whole, offset + 1);
    return slice_take(whole, offset);
}

Slice slice_after_last(Slice slice, char separator) {
    const char *found = slice.len ? memrchr(slice.data, separator, slice.len) : NULL;
    return found ? slice_skip(slice, (size_t)(found - slice.data) + 1) : slice;
}

static Slice consume(Slice *rest, size_t count) {
    const Slice taken = slice_take(*rest, count);
    *rest = slice_skip(*rest, count);
    return taken;
}

bool slice_consume(Slice *rest, Slice prefix) {
    const bool is_there = slice_starts_with(*rest, prefix);
    consume(rest, is_there ? prefix.len : 0);
    return is_there;
}

bool slice_consume_one_of(Slice *rest, const char *bytes) {
    return consume(rest, ascii_is_one_of(slice_at(*rest, 0), bytes)).len;
}

Slice slice_consume_any(Slice *rest, const char *bytes) {
    size_t count = 0;
    while (ascii_is_one_of(slice_at(*rest, count), bytes))
        count++;
    return consume(rest, count);
}

Slice slice_consume_until(Slice *rest, const char *bytes) {
    size_t count = 0;
    while (count < rest->len && !ascii_is_one_of(rest->data[count], bytes))
        count++;
    return consume(rest, count);
}

Slice slice_consume_digits(Slice *rest) {
    size_t count = 0;
    while (ascii_is_digit(slice_at(*rest, count)))
        count++;
    return consume(rest, count);
}

bool slice_to_unsigned(Slice digits, uint64_t max, uint64_t *number) {
    uint64_t sum = 0;
    for (size_t i = 0; i < digits.len; i++) {
        uint64_t digit = (uint64_t)(digits.data[i] - '0');
        if (digit > 9 || digit > max || sum > (max - digit) / 10)
            return false;
        sum = sum * 10 + digit;
    }
    *number = sum;
    return digits.len > 0;
}

uint64_t slice_hash(Slice slice, uint64_t seed) {
    return XXH3_64bits_withSeed(slice.len ? slice.data : "", slice.len, seed);
}
