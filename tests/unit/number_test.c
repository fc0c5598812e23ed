#include "scratch_arena.h"

#include "value/number.h"

#include <gmp.h>
#include <stdlib.h>

#define VAST "99999999999999999999999"

static int order(const char *a, const char *b) {
    int compared = number_compare(slice_of(a), slice_of(b));
    if (compared == 0)
        assert_int_equal(number_hash(slice_of(a)), number_hash(slice_of(b)));
    return (compared > 0) - (compared < 0);
}

// The result, or else the error.
static Slice apply(const char *a, NumberOperation operation, const char *b) {
    Slice result;
    Error error;
    return number_apply(operation, slice_of(a), slice_of(b), &arena, &result, &error)
               ? result
               : error.message;
}

static Slice rounded(const char *number, int64_t places) {
    Slice result;
    Error error;
    return number_round(slice_of(number), places, &arena, &result, &error) ? result : error.message;
}

TEST(a_scan_takes_the_longest_number) {
    static const char *const cases[][2] = {
        {"-0.50e+7,", "-0.50e+7"}, {"012", "0"}, {"1.", "1"}, {"1.e3", "1"}, {"1e+", "1"},
        {"250ms", "250"},          {"-", ""},    {"+1", ""},  {".5", ""},    {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice text = slice_of(cases[i][0]);
        assert_slice_equal(slice_take(text, number_scan(text)), cases[i][1]);
    }
}

TEST(comparison_is_exact_at_any_exponent) {
    assert_int_equal(order("9007199254740993", "9007199254740992"), 1);
    assert_int_equal(order("1.0", "1e0"), 0);
    assert_int_equal(order("-0.0", "0e" VAST), 0);
    assert_int_equal(order("10e" VAST, "1e100000000000000000000000"), 0);
    assert_int_equal(order("9e" VAST, "1e100000000000000000000000"), -1);
    assert_int_equal(order("1e-" VAST, "0"), 1);
    assert_int_equal(order("-1e" VAST, "-1e-" VAST), -1);
    assert_int_equal(order("1e000000000000000000000002", "100"), 0);
}

TEST(integers_convert_up_to_the_ends_of_int64) {
    int64_t integer = 0;
    assert_true(number_to_int64(SLICE("-9223372036854775808"), &integer));
    assert_slice_equal(number_of_int64(integer, &arena), "-9223372036854775808");
    assert_true(number_to_int64(SLICE("1.50e2"), &integer));
    assert_int_equal(integer, 150);
    assert_false(number_to_int64(SLICE("9223372036854775808"), &integer));
    assert_false(number_to_int64(SLICE("1e" VAST), &integer));
    assert_false(number_to_int64(SLICE("1.5"), &integer));
}

TEST(multiples_are_found_at_any_exponent) {
    assert_true(number_is_multiple(SLICE("1e" VAST), SLICE("0.0625")));
    assert_false(number_is_multiple(SLICE("1e" VAST), SLICE("3")));
    assert_false(number_is_multiple(SLICE("1e-" VAST), SLICE("1")));
    assert_true(number_is_multiple(SLICE("1e" VAST), SLICE("1180591620717411303424")));
}

TEST(results_are_plain_decimals) {
    assert_slice_equal(apply("0.1", NUMBER_ADD, "0.2"), "0.3");
    assert_slice_equal(apply("1.50", NUMBER_SUBTRACT, "1.5"), "0");
    assert_slice_equal(apply("9223372036854775807", NUMBER_ADD, "1"), "9223372036854775808");
    assert_slice_equal(apply("-9223372036854775808", NUMBER_DIVIDE, "-1"), "9223372036854775808");
    assert_slice_equal(apply("-2e-3", NUMBER_MULTIPLY, "2.5"), "-0.005");
    assert_slice_equal(apply("-7.5", NUMBER_REMAINDER, "2"), "-1.5");
    assert_slice_equal(number_negate(SLICE("1.10"), &arena), "-1.10");
    assert_slice_equal(number_negate(SLICE("-2"), &arena), "2");
    assert_slice_equal(number_negate(SLICE("0"), &arena), "0");
}

TEST(division_rounds_half_to_even_at_34_digits) {
    assert_slice_equal(apply("-2", NUMBER_DIVIDE, "3"), "-0.6666666666666666666666666666666667");
    assert_slice_equal(apply("2000000000000000000000000000000001", NUMBER_DIVIDE, "2"),
                       "1000000000000000000000000000000000");
    assert_slice_equal(apply("2000000000000000000000000000000003", NUMBER_DIVIDE, "2"),
                       "1000000000000000000000000000000002");
    assert_slice_equal(apply("0", NUMBER_DIVIDE, "0.5"), "0");
    assert_slice_equal(apply("1", NUMBER_DIVIDE, "0.0"), "division by zero");
    assert_slice_equal(apply("1", NUMBER_REMAINDER, "0"), "division by zero");
}

TEST(rounding_takes_halves_away_from_zero) {
    assert_slice_equal(rounded("2.675", 2), "2.68");
    assert_slice_equal(rounded("-2.5", 0), "-3");
    assert_slice_equal(rounded("-0.4", 0), "0");
    assert_slice_equal(rounded("1250", -2), "1300");
    assert_slice_equal(rounded("1.5", INT64_MAX), "1.5");
    assert_slice_equal(rounded("1.5", INT64_MIN), "0");
}

TEST(arithmetic_stops_at_the_limit) {
    const char *refusal = "a number is over the limit of 10000 digits for arithmetic";
    assert_int_equal(apply("1e9999", NUMBER_ADD, "1").len, NUMBER_MAX_DIGITS);
    assert_slice_equal(apply("1e9999", NUMBER_MULTIPLY, "10"), refusal);
    assert_slice_equal(apply("1e" VAST, NUMBER_ADD, "1"), refusal);
    assert_slice_equal(apply("1", NUMBER_DIVIDE, "1e-" VAST), refusal);
    assert_slice_equal(rounded("1e-" VAST, 2), refusal);
}

static const char *random_number(uint64_t *seed) {
    static const char *const wholes[] = {"0", "1", "2", "10", "25", "300", "98765432109876543210"};
    static const char *const fractions[] = {"", "", ".0", ".5", ".050", ".125", ".3"};
    static const char *const exponents[] = {"", "", "", "e1", "E-1", "e+02", "e-20", "e17"};
    const char *sign = random_below(seed, 3) ? "" : "-";
    const char *whole = wholes[random_below(seed, COUNT_OF(wholes))];
    const char *fraction = fractions[random_below(seed, COUNT_OF(fractions))];
    const char *exponent = exponents[random_below(seed, COUNT_OF(exponents))];
    return arena_format(&arena, "%s%s%s%s", sign, whole, fraction, exponent).data;
}

static void read_rational(mpq_t rational, const char *number) {
    int whole = (int)strcspn(number, ".eE"), mantissa = (int)strcspn(number, "eE");
    int fraction = mantissa > whole ? mantissa - whole - 1 : 0;
    long scale = (number[mantissa] ? strtol(number + mantissa + 1, NULL, 10) : 0) - fraction;
    const char *zeros = nest("0", "", "", (size_t)labs(scale)).data;
    Slice ratio = arena_format(&arena, "%.*s%.*s%s/1%s", whole, number, fraction,
                               number + whole + 1, scale > 0 ? zeros : "", scale < 0 ? zeros : "");
    assert_int_equal(mpq_set_str(rational, ratio.data, 10), 0);
    mpq_canonicalize(rational);
}

// The relative error may be up to `tolerance`.
static void assert_near(Slice actual, const mpq_t expected, const char *tolerance) {
    assert_int_equal(number_scan(actual), actual.len);
    mpq_t miss, allowed;
    mpq_inits(miss, allowed, NULL);
    read_rational(miss, actual.data);
    mpq_sub(miss, miss, expected);
    mpq_abs(miss, miss);
    read_rational(allowed, tolerance);
    mpq_mul(allowed, allowed, expected);
    mpq_abs(allowed, allowed);
    assert_true(mpq_cmp(miss, allowed) <= 0);
    mpq_clears(miss, allowed, NULL);
}

static void check_division(const char *a, const char *b, const mpq_t x, const mpq_t y) {
    mpq_t exact;
    mpq_init(exact);
    mpq_div(exact, x, y);
    assert_near(apply(a, NUMBER_DIVIDE, b), exact, "5e-34");
    if (mpq_sgn(y) > 0)
        assert_int_equal(number_is_multiple(slice_of(a), slice_of(b)),
                         mpz_cmp_ui(mpq_denref(exact), 1) == 0);
    mpz_tdiv_q(mpq_numref(exact), mpq_numref(exact), mpq_denref(exact));
    mpz_set_ui(mpq_denref(exact), 1);
    mpq_mul(exact, exact, y);
    mpq_sub(exact, x, exact);
    assert_near(apply(a, NUMBER_REMAINDER, b), exact, "0");
    mpq_clear(exact);
}

TEST(numbers_agree_with_rationals) {
    uint64_t seed = 3;
    mpq_t x, y, exact;
    mpq_inits(x, y, exact, NULL);
    for (int round = 0; round < 5000; round++) {
        const char *a = random_number(&seed), *b = random_number(&seed);
        read_rational(x, a);
        read_rational(y, b);
        assert_int_equal(order(a, b), (mpq_cmp(x, y) > 0) - (mpq_cmp(x, y) < 0));
        assert_int_equal(number_is_integer(slice_of(a)), mpz_cmp_ui(mpq_denref(x), 1) == 0);
        mpq_add(exact, x, y);
        assert_near(apply(a, NUMBER_ADD, b), exact, "0");
        mpq_sub(exact, x, y);
        assert_near(apply(a, NUMBER_SUBTRACT, b), exact, "0");
        mpq_mul(exact, x, y);
        assert_near(apply(a, NUMBER_MULTIPLY, b), exact, "0");
        if (mpq_sgn(y) != 0)
            check_division(a, b, x, y);
    }
    mpq_clears(x, y, exact, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scan_takes_the_longest_number),
        cmocka_unit_test(comparison_is_exact_at_any_exponent),
        cmocka_unit_test(integers_convert_up_to_the_ends_of_int64),
        cmocka_unit_test(multiples_are_found_at_any_exponent),
        cmocka_unit_test(results_are_plain_decimals),
        cmocka_unit_test(division_rounds_half_to_even_at_34_digits),
        cmocka_unit_test(rounding_takes_halves_away_from_zero),
        cmocka_unit_test(arithmetic_stops_at_the_limit),
        cmocka_unit_test(numbers_agree_with_rationals),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
