// The quick paths of the JSON parser against its plain ones, on seeded input.
#include "json_fixture.h"

#include "value/json_string.h"
#include "value/number.h"

static size_t draw(size_t count) {
    static uint64_t seed = 17;
    return random_below(&seed, (uint32_t)count);
}

#define ANY(choices) ((choices)[draw(COUNT_OF(choices))])

TEST(the_vector_scan_of_a_string_stops_where_the_portable_one_does) {
    static const char *const valid[] = {"a",
                                        "plain text ",
                                        "\x7f",
                                        "\xc2\x80",
                                        "\xdf\xbf",
                                        "\xe0\xa0\x80",
                                        "\xed\x9f\xbf",
                                        "\xef\xbf\xbf",
                                        "\xf0\x90\x80\x80",
                                        "\xf4\x8f\xbf\xbf"};
    static const char *const stops[] = {"\"",
                                        "\\",
                                        "\x1f",
                                        "\x80",
                                        "\xbf",
                                        "\xc0\x80",
                                        "\xc1\xbf",
                                        "\xc3\"",
                                        "\xc3\xc3\xa9",
                                        "\xe2\x82 ",
                                        "\xe0\x9f\xbf",
                                        "\xed\xa0\x80",
                                        "\xf0\x8f\xbf\xbf",
                                        "\xf0\x9f\x98\"",
                                        "\xf4\x90\x80\x80",
                                        "\xf5\x80\x80\x80",
                                        "\xff"};
    for (int round = 0; round < 50000; round++) {
        Buffer text = {0};
        for (size_t n = draw(40); n > 0; n--)
            buffer_append_text(&text, ANY(valid));
        const size_t stop = buffer_slice(&text).len;
        buffer_append_text(&text, ANY(stops));
        for (size_t n = draw(20); n > 0; n--)
            buffer_append_text(&text, draw(8) ? ANY(valid) : "\"");
        const Slice all = buffer_slice(&text);
        assert_ptr_equal(json_string_valid_run(all.data, all.data + all.len), all.data + stop);
        assert_ptr_equal(json_string_valid_run_portably(all.data, all.data + all.len),
                         all.data + stop);
        buffer_free(&text);
    }
}

TEST(a_number_is_read_the_same_with_any_amount_of_text_after_it) {
    static const char *const parts[] = {"0", "1", "90", "1234567", ".", "-", "e", "E", "+"};
    for (int round = 0; round < 50000; round++) {
        Buffer text = {0};
        for (size_t n = 1 + draw(6); n > 0; n--)
            buffer_append_text(&text, ANY(parts));
        const size_t len = buffer_slice(&text).len;
        const bool is_number = number_scan(buffer_slice(&text)) == len;
        buffer_format(&text, "%*s", (int)draw(48), "");
        Value value = {0};
        assert_int_equal(json_parse(buffer_slice(&text), &arena, &value, &(Error){0}), is_number);
        assert_int_equal(value.len, is_number ? len : 0);
        buffer_free(&text);
    }
}

// Mostly the same keys in the same order, with now and then one that is missing, repeated or
// broken.
static Slice draw_object(void) {
    static const char *const keys[] = {"\"id\":",
                                       "\"name\": ",
                                       "\n  \"a rather long key\" : ",
                                       "\"é\":",
                                       "\"i\\u0064\":",
                                       "\"ids\":",
                                       "\"id\"",
                                       "id:"};
    static const char *const values[] = {"1",          " 2.5", "\"x\"", "null",
                                         "{\"id\":1}", "{}",   "[true]"};
    Buffer text = {0};
    buffer_append_byte(&text, '{');
    for (size_t i = 0, count = draw(5); i < count; i++)
        buffer_format(&text, "%s%s%s", (i > 0) == (draw(60) > 0) ? "," : "",
                      draw(12) ? keys[i] : ANY(keys), ANY(values));
    buffer_append_byte(&text, '}');
    return buffer_finish(&text, &arena);
}

TEST(an_object_is_read_the_same_after_others_in_a_list_as_alone) {
    for (int round = 0; round < 3000; round++) {
        Buffer list = {0}, expected = {0};
        Value value = {0};
        Error alone = {0}, listed = {0};
        bool is_valid = true;
        uint32_t count = 0;
        for (; is_valid && count < 12; count++) {
            const Slice object = draw_object();
            buffer_format(&list, "%c%.*s", count ? ',' : '[', SLICE_ARG(object));
            is_valid = json_parse(object, &arena, &value, &alone);
            buffer_append_byte(&expected, count ? ',' : '[');
            json_write(&expected, value);
        }
        buffer_append_byte(&list, ']');
        buffer_append_byte(&expected, ']');
        const Slice text = buffer_finish(&list, &arena), written = buffer_finish(&expected, &arena);
        assert_int_equal(json_parse(text, &arena, NULL, &listed), is_valid);
        assert_int_equal(json_parse(text, &arena, &value, &listed), is_valid);
        if (is_valid) {
            assert_json(value, written.data);
            continue;
        }
        const Slice cause = slice_take(alone.message, slice_find(alone.message, SLICE(" at ")));
        assert_true(slice_starts_with(listed.message, cause));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vector_scan_of_a_string_stops_where_the_portable_one_does),
        cmocka_unit_test(a_number_is_read_the_same_with_any_amount_of_text_after_it),
        cmocka_unit_test(an_object_is_read_the_same_after_others_in_a_list_as_alone),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
