#include "value/number.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "value/decimal.h"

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
