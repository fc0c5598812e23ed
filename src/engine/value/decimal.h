// The text of a number, taken apart: its value is sign × digits × 10^(exponent + shift).
#pragma once

#include "base/slice.h"

#include <gmp.h>

typedef struct {
    int sign;         // -1, 0 or 1
    Slice head, tail; // the digits on either side of the point, with no zero at either end
    int64_t shift;
    int exponent_sign;
    Slice exponent; // its digits, of any length
} Decimal;

// Of a number in JSON's grammar.
Decimal decimal_read(Slice number);

static inline size_t decimal_digit_count(const Decimal *decimal) {
    return decimal->head.len + decimal->tail.len;
}

static inline unsigned decimal_digit(const Decimal *decimal, size_t position) {
    size_t head = decimal->head.len;
    return (unsigned)(position < head ? decimal->head.data[position]
                                      : decimal->tail.data[position - head]) -
           '0';
}

// How many places the last digit of `a` stands to the left of the last digit of `b`. Exact up to
// 10^16; beyond that only the sign is.
int64_t decimal_distance(const Decimal *a, const Decimal *b);
// The distance from the units place.
int64_t decimal_scale(const Decimal *decimal);

// Initialises `integer` to sign × digits.
void decimal_init_integer(const Decimal *decimal, mpz_t integer);
