// Exact decimal numbers, held as their text in JSON's grammar. Only arithmetic leaves the text.
#pragma once

#include "base/error.h"
#include "base/slice.h"

enum { NUMBER_MAX_DIGITS = 10000, NUMBER_DIVISION_DIGITS = 34 };

typedef enum {
    NUMBER_ADD,
    NUMBER_SUBTRACT,
    NUMBER_MULTIPLY,
    NUMBER_DIVIDE,    // rounds half to even at NUMBER_DIVISION_DIGITS significant digits
    NUMBER_REMAINDER, // takes the sign of the dividend
} NumberOperation;

// How many leading bytes of `text` are a JSON number; 0 if none are.
size_t number_scan(Slice text);

// Negative, zero or positive. Exact at any length and exponent.
int number_compare(Slice a, Slice b);
// The same for any two numbers that compare equal.
uint64_t number_hash(Slice number);
// 1.0 and 1e3 are.
bool number_is_integer(Slice number);
// False if it is not an integer or does not fit.
bool number_to_int64(Slice number, int64_t *integer);
Slice number_of_int64(int64_t integer, Arena *arena);
// For a positive divisor. Exact, and quick at any exponent.
bool number_is_multiple(Slice number, Slice divisor);

// Results and errors are in the arena. These fail on a zero divisor or past NUMBER_MAX_DIGITS,
// counted as the number is written without an exponent, which is how results are written.
bool number_apply(NumberOperation operation, Slice a, Slice b, Arena *arena, Slice *result,
                  Error *error);
// Halves go away from zero. Negative places round to tens, hundreds and so on.
bool number_round(Slice number, int64_t places, Arena *arena, Slice *result, Error *error);
Slice number_negate(Slice number, Arena *arena);
