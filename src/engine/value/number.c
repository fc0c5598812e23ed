#include "value/number.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <gmp.h>

// The text of a number, taken apart: its value is sign × digits × 10^(exponent + shift).
typedef struct {
    int sign;         // -1, 0 or 1
    Slice head, tail; // the digits on either side of the point, with no zero at either end
    int64_t shift;
    int exponent_sign;
    Slice exponent; // its digits, of any length
} Decimal;

static inline size_t decimal_digit_count(const Decimal *decimal) {
    return decimal->head.len + decimal->tail.len;
}

static inline unsigned decimal_digit(const Decimal *decimal, size_t position) {
    size_t head = decimal->head.len;
    return (unsigned)(position < head ? decimal->head.data[position]
                                      : decimal->tail.data[position - head]) -
           '0';
}

#define FARTHEST INT64_C(100000000000000000)

static bool take_byte(Slice *text, char byte) {
    bool found = text->len && text->data[0] == byte;
    *text = slice_skip(*text, found);
    return found;
}

static void drop_leading_zeros(Slice *digits) {
    while (take_byte(digits, '0'))
        continue;
}

static int64_t drop_trailing_zeros(Slice *digits) {
    int64_t count = 0;
    for (; digits->len && digits->data[digits->len - 1] == '0'; digits->len--)
        count++;
    return count;
}

// Of a number in JSON's grammar.
static Decimal decimal_read(Slice number) {
    Decimal decimal = {.sign = take_byte(&number, '-') ? -1 : 1};
    decimal.head = slice_consume_digits(&number);
    if (take_byte(&number, '.'))
        decimal.tail = slice_consume_digits(&number);
    number = slice_skip(number, 1);
    take_byte(&number, '+');
    decimal.exponent_sign = take_byte(&number, '-') ? -1 : 1;
    decimal.exponent = number;

    drop_trailing_zeros(&decimal.tail);
    decimal.shift =
        decimal.tail.len ? -(int64_t)decimal.tail.len : drop_trailing_zeros(&decimal.head);
    drop_leading_zeros(&decimal.head);
    if (decimal.head.len == 0)
        drop_leading_zeros(&decimal.tail);
    return decimal_digit_count(&decimal) ? decimal : (Decimal){0};
}

// With its sign. Places count from 1 at the right.
static int exponent_digit(const Decimal *decimal, size_t place) {
    Slice digits = decimal->exponent;
    return place > digits.len ? 0
                              : (digits.data[digits.len - place] - '0') * decimal->exponent_sign;
}

// How many places the last digit of `a` stands to the left of the last digit of `b`. Exact up to
// 10^16; beyond that only the sign is.
static int64_t decimal_distance(const Decimal *a, const Decimal *b) {
    size_t place = a->exponent.len > b->exponent.len ? a->exponent.len : b->exponent.len;
    int64_t difference = 0;
    for (; place > 0 && difference > -FARTHEST && difference < FARTHEST; place--)
        difference = difference * 10 + exponent_digit(a, place) - exponent_digit(b, place);
    return difference + a->shift - b->shift;
}

// The distance from the units place.
static int64_t decimal_scale(const Decimal *decimal) {
    return decimal_distance(decimal, &(Decimal){0});
}

// Initialises `integer` to sign × digits.
static void decimal_init_integer(const Decimal *decimal, mpz_t integer) {
    Buffer text = {0};
    buffer_append_text(&text, decimal->sign < 0 ? "-0" : "0");
    buffer_append(&text, decimal->head);
    buffer_append(&text, decimal->tail);
    buffer_append_byte(&text, '\0');
    mpz_init_set_str(integer, text.data, 10);
    buffer_free(&text);
}

// Any number of this many digits, times ten, fits in a uint64_t.
enum { WORD_DIGITS = 18 };

static bool is_digit_at(Slice text, size_t at) {
    return at < text.len && ascii_is_digit(text.data[at]);
}

static size_t skip_digits(Slice text, size_t at) {
    while (is_digit_at(text, at))
        at++;
    return at;
}

size_t number_scan(Slice text) {
    size_t at = text.len && text.data[0] == '-';
    if (!is_digit_at(text, at))
        return 0;
    at = text.data[at] == '0' ? at + 1 : skip_digits(text, at + 1);
    if (at < text.len && text.data[at] == '.' && is_digit_at(text, at + 1))
        at = skip_digits(text, at + 2);
    if (at + 1 < text.len && (text.data[at] | 0x20) == 'e') {
        size_t digits = at + 1 + (text.data[at + 1] == '+' || text.data[at + 1] == '-');
        if (is_digit_at(text, digits))
            at = skip_digits(text, digits);
    }
    return at;
}

static bool is_natural(Slice number) {
    return skip_digits(number, 0) == number.len;
}

static int compare_magnitudes(const Decimal *a, const Decimal *b) {
    size_t a_count = decimal_digit_count(a), b_count = decimal_digit_count(b);
    int64_t lead = decimal_distance(a, b) + (int64_t)a_count - (int64_t)b_count;
    if (lead != 0)
        return lead > 0 ? 1 : -1;
    for (size_t i = 0; i < a_count && i < b_count; i++) {
        if (decimal_digit(a, i) != decimal_digit(b, i))
            return decimal_digit(a, i) > decimal_digit(b, i) ? 1 : -1;
    }
    return (a_count > b_count) - (a_count < b_count);
}

int number_compare(Slice a, Slice b) {
    if (is_natural(a) && is_natural(b))
        return a.len == b.len ? slice_compare(a, b) : a.len > b.len ? 1 : -1;
    Decimal left = decimal_read(a), right = decimal_read(b);
    if (left.sign != right.sign)
        return left.sign - right.sign;
    return left.sign * compare_magnitudes(&left, &right);
}

// Modulo 2^64.
static uint64_t append_digits(uint64_t word, Slice digits) {
    for (size_t i = 0; i < digits.len; i++)
        word = word * 10 + (uint64_t)(digits.data[i] - '0');
    return word;
}

static uint64_t digits_as_word(const Decimal *decimal) {
    return append_digits(append_digits(0, decimal->head), decimal->tail);
}

uint64_t number_hash(Slice number) {
    Decimal decimal = decimal_read(number);
    uint64_t digits = (uint64_t)decimal.sign;
    for (size_t i = 0; i < decimal_digit_count(&decimal); i++)
        digits = digits * 31 + decimal_digit(&decimal, i);
    uint64_t scale = append_digits(0, decimal.exponent) * (uint64_t)decimal.exponent_sign +
                     (uint64_t)decimal.shift;
    return slice_hash((Slice){(const char *)&digits, sizeof digits}, scale);
}

bool number_is_integer(Slice number) {
    if (is_natural(number))
        return true;
    Decimal decimal = decimal_read(number);
    return decimal_scale(&decimal) >= 0;
}

bool number_to_int64(Slice number, int64_t *integer) {
    if (number.len <= WORD_DIGITS && is_natural(number)) {
        *integer = (int64_t)append_digits(0, number);
        return true;
    }
    Decimal decimal = decimal_read(number);
    int64_t scale = decimal_scale(&decimal);
    if (scale < 0 || scale + (int64_t)decimal_digit_count(&decimal) > WORD_DIGITS + 1)
        return false;
    uint64_t magnitude = digits_as_word(&decimal);
    for (; scale > 0; scale--)
        magnitude *= 10;
    if (magnitude > (uint64_t)INT64_MAX + (decimal.sign < 0))
        return false;
    *integer = (int64_t)(decimal.sign < 0 ? -magnitude : magnitude);
    return true;
}

Slice number_of_int64(int64_t integer, Arena *arena) {
    char text[sizeof "-9223372036854775808"];
    size_t start = sizeof text;
    uint64_t left = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do {
        text[--start] = (char)('0' + left % 10);
        left /= 10;
    } while (left);
    if (integer < 0)
        text[--start] = '-';
    return arena_copy(arena, (Slice){text + start, sizeof text - start});
}

static bool divides_long(const Decimal *divisor, const Decimal *number, unsigned long zeros) {
    mpz_t dividend, modulus, power;
    decimal_init_integer(number, dividend);
    decimal_init_integer(divisor, modulus);
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, zeros);
    mpz_mul(dividend, dividend, power);
    bool divides = mpz_divisible_p(dividend, modulus);
    mpz_clears(dividend, modulus, power, NULL);
    return divides;
}

bool number_is_multiple(Slice number, Slice divisor) {
    Decimal dividend = decimal_read(number), unit = decimal_read(divisor);
    int64_t zeros = decimal_distance(&dividend, &unit);
    if (dividend.sign == 0 || zeros < 0)
        return dividend.sign == 0;
    // Zeros bring only the factors 2 and 5, and the divisor has fewer than four of them a digit.
    int64_t useful = 4 * (int64_t)decimal_digit_count(&unit);
    zeros = zeros < useful ? zeros : useful;
    if (decimal_digit_count(&unit) > WORD_DIGITS)
        return divides_long(&unit, &dividend, (unsigned long)zeros);
    uint64_t modulus = digits_as_word(&unit), rest = 0;
    if (modulus == 0)
        return false;
    for (size_t i = 0; i < decimal_digit_count(&dividend); i++)
        rest = (rest * 10 + decimal_digit(&dividend, i)) % modulus;
    for (; zeros > 0 && rest; zeros--)
        rest = rest * 10 % modulus;
    return rest == 0;
}

Slice number_negate(Slice number, Arena *arena) {
    if (slice_starts_with(number, SLICE("-")))
        return slice_skip(number, 1);
    return decimal_read(number).sign ? arena_format(arena, "-%.*s", SLICE_ARG(number)) : number;
}

// digits × 10^scale
typedef struct {
    mpz_t digits;
    int64_t scale;
} Scaled;

static bool is_within_limit(const Decimal *decimal) {
    int64_t scale = decimal_scale(decimal);
    int64_t whole = scale + (int64_t)decimal_digit_count(decimal);
    return (whole > 0 ? whole : 0) + (scale < 0 ? -scale : 0) <= NUMBER_MAX_DIGITS;
}

static bool refuse_length(Arena *arena, Error *error) {
    return error_set(error, arena, "a number is over the limit of %d digits for arithmetic",
                     NUMBER_MAX_DIGITS);
}

static void init_scaled(Scaled *number, const Decimal *decimal) {
    decimal_init_integer(decimal, number->digits);
    number->scale = decimal_scale(decimal);
}

static void lower_scale(Scaled *number, int64_t scale) {
    if (scale >= number->scale)
        return;
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)(number->scale - scale));
    mpz_mul(number->digits, number->digits, power);
    mpz_clear(power);
    number->scale = scale;
}

typedef enum { HALF_TO_EVEN, HALF_AWAY_FROM_ZERO } Rounding;

static void drop_digits(Scaled *number, int64_t count, Rounding rounding) {
    mpz_t power, rest;
    mpz_inits(power, rest, NULL);
    mpz_ui_pow_ui(power, 10, (unsigned long)count);
    mpz_tdiv_qr(number->digits, rest, number->digits, power);
    mpz_mul_2exp(rest, rest, 1);
    int half = mpz_cmpabs(rest, power);
    if (half > 0 || (half == 0 && (rounding == HALF_AWAY_FROM_ZERO || mpz_odd_p(number->digits)))) {
        mpz_set_si(rest, mpz_sgn(rest));
        mpz_add(number->digits, number->digits, rest);
    }
    mpz_clears(power, rest, NULL);
    number->scale += count;
}

// The caller frees it.
static char *digits_text(const Scaled *number) {
    return mpz_get_str(memory_alloc(mpz_sizeinbase(number->digits, 10) + 2), 10, number->digits);
}

static void divide(Scaled *a, const Scaled *b) {
    lower_scale(a, a->scale - (int64_t)mpz_sizeinbase(b->digits, 10) - NUMBER_DIVISION_DIGITS - 1);
    mpz_t rest;
    mpz_init(rest);
    int sign = mpz_sgn(a->digits) * mpz_sgn(b->digits);
    mpz_tdiv_qr(a->digits, rest, a->digits, b->digits);
    // One more digit stands for any remainder, so that just over a half is not taken for a tie.
    lower_scale(a, a->scale - 1);
    mpz_set_si(rest, mpz_sgn(rest) ? sign : 0);
    mpz_add(a->digits, a->digits, rest);
    mpz_clear(rest);
    a->scale -= b->scale;
    char *text = digits_text(a);
    int64_t excess = (int64_t)strlen(text) - (sign < 0) - NUMBER_DIVISION_DIGITS;
    free(text);
    if (excess > 0)
        drop_digits(a, excess, HALF_TO_EVEN);
}

static void apply_scaled(NumberOperation operation, Scaled *a, Scaled *b) {
    if (operation == NUMBER_DIVIDE) {
        divide(a, b);
    } else if (operation == NUMBER_MULTIPLY) {
        mpz_mul(a->digits, a->digits, b->digits);
        a->scale += b->scale;
    } else {
        lower_scale(a, b->scale);
        lower_scale(b, a->scale);
        if (operation == NUMBER_ADD)
            mpz_add(a->digits, a->digits, b->digits);
        else if (operation == NUMBER_SUBTRACT)
            mpz_sub(a->digits, a->digits, b->digits);
        else
            mpz_tdiv_r(a->digits, a->digits, b->digits);
    }
}

// Of a decimal whose digits are all in `head`.
static Slice write_plain(const Decimal *decimal, Arena *arena) {
    Buffer out = {0};
    int64_t whole = (int64_t)decimal->head.len + decimal->shift;
    if (decimal->sign < 0)
        buffer_append_byte(&out, '-');
    buffer_append(&out, whole > 0 ? slice_take(decimal->head, (size_t)whole) : SLICE("0"));
    if (decimal->shift >= 0) {
        buffer_append_repeated(&out, '0', (size_t)decimal->shift);
    } else {
        buffer_append_byte(&out, '.');
        buffer_append_repeated(&out, '0', whole < 0 ? (size_t)-whole : 0);
        buffer_append(&out, slice_skip(decimal->head, whole > 0 ? (size_t)whole : 0));
    }
    return buffer_finish(&out, arena);
}

// Clears the number.
static bool finish(Scaled *number, Arena *arena, Slice *result, Error *error) {
    char *text = digits_text(number);
    mpz_clear(number->digits);
    Decimal decimal = decimal_read(slice_of(text));
    if (decimal.sign)
        decimal.shift += number->scale;
    bool fits = is_within_limit(&decimal);
    if (fits)
        *result = write_plain(&decimal, arena);
    free(text);
    return fits || refuse_length(arena, error);
}

// False where the result is no int64_t.
static bool apply_small(NumberOperation operation, int64_t a, int64_t b, int64_t *result) {
    switch (operation) {
    case NUMBER_ADD:
        return !__builtin_add_overflow(a, b, result);
    case NUMBER_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case NUMBER_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    default:
        if (b <= 0)
            return false;
        *result = operation == NUMBER_DIVIDE ? a / b : a % b;
        return operation == NUMBER_REMAINDER || a % b == 0;
    }
}

bool number_apply(NumberOperation operation, Slice a, Slice b, Arena *arena, Slice *result,
                  Error *error) {
    int64_t small_a = 0, small_b = 0, small = 0;
    if (number_to_int64(a, &small_a) && number_to_int64(b, &small_b) &&
        apply_small(operation, small_a, small_b, &small)) {
        *result = number_of_int64(small, arena);
        return true;
    }
    Decimal first = decimal_read(a), second = decimal_read(b);
    if (second.sign == 0 && (operation == NUMBER_DIVIDE || operation == NUMBER_REMAINDER))
        return error_set(error, arena, "division by zero");
    if (!is_within_limit(&first) || !is_within_limit(&second))
        return refuse_length(arena, error);
    Scaled left, right;
    init_scaled(&left, &first);
    init_scaled(&right, &second);
    apply_scaled(operation, &left, &right);
    mpz_clear(right.digits);
    return finish(&left, arena, result, error);
}

bool number_round(Slice number, int64_t places, Arena *arena, Slice *result, Error *error) {
    Decimal decimal = decimal_read(number);
    if (!is_within_limit(&decimal))
        return refuse_length(arena, error);
    Scaled scaled;
    init_scaled(&scaled, &decimal);
    // Every number within the limit rounds to zero at this place, as at any further one.
    if (places < -NUMBER_MAX_DIGITS)
        places = -NUMBER_MAX_DIGITS - 1;
    if (-places > scaled.scale)
        drop_digits(&scaled, -places - scaled.scale, HALF_AWAY_FROM_ZERO);
    return finish(&scaled, arena, result, error);
}
