// Classes of bytes. Unlike those of <ctype.h>, they do not follow the locale that the explorer
// sets.
#pragma once

#include <stdbool.h>
#include <string.h>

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
