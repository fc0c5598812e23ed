#include "value/number.h"

#include "value/decimal.h"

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
