#include "scratch_arena.h"

#include "base/clock.h"
#include "base/encoding.h"
#include "base/error.h"
#include "base/text.h"

TEST(slices_split_trim_and_compare) {
    Slice rest = SLICE("a,,b");
    assert_slice_equal(slice_split(&rest, ','), "a");
    assert_slice_equal(slice_split(&rest, ','), "");
    assert_slice_equal(slice_split(&rest, ','), "b");
    assert_null(rest.data);
    assert_slice_equal(slice_trim(SLICE("\t a b\r\n")), "a b");
    assert_true(slice_equal_caseless(SLICE("ETag"), SLICE("etag")));
    assert_false(slice_equal_caseless(SLICE("["), SLICE("{")));
    assert_true(slice_compare(SLICE("a"), SLICE("ab")) < 0);
    assert_int_equal(slice_find(SLICE("a\0bc"), SLICE("bc")), 2);
}

TEST(digits_convert_only_up_to_the_maximum) {
    uint64_t number = 0;
    assert_true(slice_to_unsigned(SLICE("18446744073709551615"), UINT64_MAX, &number));
    assert_int_equal(number, UINT64_MAX);
    assert_false(slice_to_unsigned(SLICE("18446744073709551616"), UINT64_MAX, &number));
    assert_false(slice_to_unsigned(SLICE("7"), 6, &number));
    assert_false(slice_to_unsigned(SLICE("-1"), 9, &number));
    assert_false(slice_to_unsigned(SLICE(""), 9, &number));
}

TEST(durations_read_and_write_exactly) {
    static const char *const cases[][2] = {{"250ms", "250ms"},
                                           {"1.5s", "1.5s"},
                                           {"1m30s", "90s"},
                                           {"48h", "2d"},
                                           {"1ns", "0.000001ms"}};
    static const char *const bad[] = {"", "5", "s", "1.s", "-1s", "1 s", "1w", "200000d"};
    Nanos duration = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(clock_parse_duration(slice_of(cases[i][0]), &duration));
        assert_writes(cases[i][1], clock_write_exact, duration);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(clock_parse_duration(slice_of(bad[i]), &duration));
    assert_int_equal(clock_after(2, NANOS_NEVER - 1), NANOS_NEVER);
}

TEST(a_measured_time_rounds_into_the_next_form) {
    assert_writes("0.5ms", clock_write_measured, 450 * MICROSECOND);
    assert_writes("100ms", clock_write_measured, 99950 * MICROSECOND);
    assert_writes("1.0s", clock_write_measured, 999500 * MICROSECOND);
}

TEST(bytes_encode_as_ascii_and_back) {
    assert_writes("a%20%2F%C3%A9~", encoding_write_percent, SLICE("a /é~"), SPACE_AS_PERCENT);
    assert_writes("a+%2B", encoding_write_percent, SLICE("a +"), SPACE_AS_PLUS);
    assert_writes("é %zz%4", encoding_read_percent, SLICE("%c3%A9+%zz%4"), SPACE_AS_PLUS);
    assert_writes("+/8=", encoding_write_base64, SLICE("\xfb\xff"));
    assert_writes("\xfb\xff", encoding_read_base64, SLICE("+/8="));
    assert_writes("\xfb\xff", encoding_read_base64, SLICE("-_8"));
    assert_slice_equal(encoding_sha256(SLICE("abc"), &arena),
                       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(what_is_not_base64_is_refused) {
    static const char *const bad[] = {"A", "A=AA", "AA!A", "AA A", "    AAAA", "AAAA\n\n\n\n"};
    Buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(encoding_read_base64(&out, slice_of(bad[i])));
    assert_slice_equal(buffer_finish(&out, &arena), "");
}

TEST(nothing_visible_acts_on_a_terminal) {
    assert_writes("é\\n\\x1b[2J\\x7f\\xff\\u009b", text_write_visible,
                  SLICE("é\n\x1b[2J\x7f\xff\xc2\x9b"));
    assert_writes("\\u200f\\u061c\\u202c", text_write_visible,
                  SLICE("\xe2\x80\x8f\xd8\x9c\xe2\x80\xac"));
}

TEST(text_is_cut_and_measured_by_character) {
    assert_slice_equal(text_cut(SLICE("a😀b"), 4), "a");
    assert_slice_equal(text_cut(SLICE("a😀b"), 5), "a😀");
    assert_int_equal(text_width(SLICE("a日é")), 4);
    assert_false(text_is_utf8(SLICE("\xc0\x80")));
}

static const char *suggest(const char *typed) {
    static const char *const known[] = {"baseUrl", "header", "headers", "url"};
    Suggestion suggestion = {.typed = slice_of(typed)};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        suggestion_offer(&suggestion, slice_of(known[i]));
    return suggestion_words(&suggestion, &arena);
}

TEST(the_nearest_name_is_suggested_if_it_is_near) {
    assert_string_equal(suggest("BASE_URL"), "; did you mean \"baseUrl\"?");
    assert_string_equal(suggest("haeders"), "; did you mean \"headers\"?");
    assert_string_equal(suggest("body"), "");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_split_trim_and_compare),
        cmocka_unit_test(digits_convert_only_up_to_the_maximum),
        cmocka_unit_test(durations_read_and_write_exactly),
        cmocka_unit_test(a_measured_time_rounds_into_the_next_form),
        cmocka_unit_test(bytes_encode_as_ascii_and_back),
        cmocka_unit_test(what_is_not_base64_is_refused),
        cmocka_unit_test(nothing_visible_acts_on_a_terminal),
        cmocka_unit_test(text_is_cut_and_measured_by_character),
        cmocka_unit_test(the_nearest_name_is_suggested_if_it_is_near),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
