#include "json_fixture.h"

#include "base/text.h"

static Error refusal(Slice text) {
    Value value;
    Error error = {0}, validating = {0};
    assert_false(json_parse(text, &arena, &value, &error));
    assert_false(json_parse(text, &arena, NULL, &validating));
    assert_slice_equal(validating.message, error.message.data);
    return error;
}

TEST(numbers_and_plain_strings_stay_in_the_text) {
    const char *text = "\xef\xbb\xbf [ 1.10, \"é\" ]\r\n";
    Value list = json(text);
    assert_ptr_equal(list.items[0].text, text + 6);
    assert_ptr_equal(list.items[1].text, text + 13);
    assert_json(list, "[1.10,\"é\"]");
}

TEST(escapes_are_decoded) {
    Value string = json("\"a\\u0000\\/\\b\\u00e9\\ud83d\\ude00\\ud800x\"");
    assert_true(slice_equal(value_text(string), SLICE("a\0/\bé😀\xef\xbf\xbdx")));
}

TEST(a_fault_says_what_was_expected_and_where) {
    static const char *const cases[][2] = {
        {"", "expected a value, but the text ends at line 1, column 1"},
        {"[1,]", "expected a value at line 1, column 4"},
        {"[\n\"é\" 2]", "expected ',' or ']' at line 2, column 5"},
        {"{a:1}", "expected a key in double quotes at line 1, column 2"},
        {"{\"a\" 1}", "expected ':' at line 1, column 6"},
        {"{\"a\":1", "expected ',' or '}', but the text ends at line 1, column 7"},
        {"01", "expected the end of the text at line 1, column 2"},
        {"nul", "expected a value at line 1, column 1"},
        {"\"a", "expected a closing quote, but the text ends at line 1, column 3"},
        {"\"\t\"", "expected an escape for the control character at line 1, column 2"},
        {"\"\\x\"", "expected an escape such as \\n or \\u00e9 at line 1, column 2"},
        {"\"\xed\xa0\x80\"", "expected valid UTF-8 at line 1, column 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(refusal(slice_of(cases[i][0])).message, cases[i][1]);
}

TEST(a_wide_encoding_is_named) {
    const Slice utf16[] = {SLICE("\xff\xfe[\0]\0"), SLICE("[\0]\0"), SLICE("\0[\0]")};
    const Slice utf32[] = {SLICE("\xff\xfe\0\0[\0\0\0"), SLICE("[\0\0\0"), SLICE("\0\0\0[")};
    for (size_t i = 0; i < COUNT_OF(utf16); i++) {
        assert_slice_equal(refusal(utf16[i]).message,
                           "it is in UTF-16, an encoding that vero does not decode");
        assert_slice_equal(refusal(utf32[i]).message,
                           "it is in UTF-32, an encoding that vero does not decode");
    }
}

TEST(a_key_twice_is_refused_with_its_path) {
    Error error = refusal(SLICE("{\"a\":1,\n \"a\":1}"));
    assert_slice_equal(error.message, "duplicate key \"a\" at $");
    assert_int_equal(error.line, 2);
    assert_int_equal(error.column, 2);
    error = refusal(SLICE("{\"x\":{\"a\\nb\":[0,{\"k\":1,\"\\u006b\":2}]}}"));
    assert_slice_equal(error.message, "duplicate key \"k\" at $.x[\"a\\nb\"][1]");
    error = refusal(SLICE("[{\"a\":1,\"b\":2},\n{\"a\":1,\"b\":2},\n{\"a\":1,\"b\":2,\"a\":3}]"));
    assert_slice_equal(error.message, "duplicate key \"a\" at $[2]");
    assert_int_equal(error.line, 3);
    assert_int_equal(error.column, 14);
}

TEST(a_large_object_finds_each_key_and_a_repeat) {
    Buffer text = {0};
    for (int i = 0; i < 5000; i++)
        buffer_format(&text, "\"k%d\":%d,", i, i);
    const char *members = buffer_finish(&text, &arena).data;
    Value object = json(arena_format(&arena, "{%s\"\":0}", members).data);
    for (int i = 0; i < 5000; i++)
        assert_json(value_field(object, arena_format(&arena, "k%d", i), &arena),
                    arena_format(&arena, "%d", i).data);
    assert_int_equal(value_field(object, SLICE("k5000"), &arena).kind, VALUE_ABSENT);
    assert_slice_equal(refusal(arena_format(&arena, "{%s\"k77\":0}", members)).message,
                       "duplicate key \"k77\" at $");
}

TEST(long_lists_keep_their_neighbours) {
    const char *items = nest("1,", "2", ",3", 5000).data;
    const char *text = arena_format(&arena, "[7,[%s],8,[%s],9]", items, items).data;
    assert_json(json(text), text);
}

TEST(nesting_stops_at_the_limit) {
    Slice deepest = nest("[{\"a\":", "1", "}]", JSON_MAX_DEPTH / 2);
    assert_json(json(deepest.data), deepest.data);
    assert_slice_equal(refusal(nest("[", "", "]", JSON_MAX_DEPTH + 1)).message,
                       "nesting is over the limit of 1000 levels at line 1, column 1001");
}

TEST(validating_leaves_the_arena_empty) {
    Arena unused = {0};
    Error error;
    assert_true(json_parse(SLICE("{\"\\n\":[\"\\t\",{}]}"), &unused, NULL, &error));
    assert_null(unused.chunks);
}

TEST(kinds_that_json_lacks_are_written_as_strings_or_null) {
    Value items[] = {value_of_text(VALUE_BYTES, SLICE("\xff")), value_duration(1500 * MILLISECOND),
                     value_of_kind(VALUE_ABSENT), value_of_kind(VALUE_NOT_APPLICABLE),
                     value_string(SLICE("\0\x1f\"/\xff!"))};
    assert_json(value_list(items, COUNT_OF(items)),
                "[\"/w==\",\"1.5s\",null,null,\"\\u0000\\u001f\\\"/\xef\xbf\xbd!\"]");
}

static Slice random_text(uint64_t *seed) {
    static const char *const pieces[] = {"a", "plain run", "\"", "\\", "\n", "\x01", "é", "😀"};
    Buffer text = {0};
    for (uint32_t count = random_below(seed, 12); count > 0; count--)
        buffer_append_text(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    return buffer_finish(&text, &arena);
}

static Value random_value(uint64_t *seed, int depth) {
    static const char *const scalars[] = {"null", "true", "false", "0", "-1.50", "2E+400"};
    uint32_t kind = random_below(seed, depth ? 5 : 2);
    if (kind < 2)
        return kind ? json(scalars[random_below(seed, COUNT_OF(scalars))])
                    : value_string(random_text(seed));
    size_t count = random_below(seed, 5);
    Value *items = ARENA_ARRAY(&arena, Value, count);
    Member *members = ARENA_ARRAY(&arena, Member, count);
    for (size_t i = 0; i < count; i++) {
        items[i] = random_value(seed, depth - 1);
        members[i] = (Member){arena_format(&arena, "%zu%s", i, random_text(seed).data), items[i]};
    }
    return kind == 2 ? value_list(items, count) : value_object(&arena, members, count);
}

static Slice written(Value value) {
    Buffer text = {0};
    json_write(&text, value);
    return buffer_finish(&text, &arena);
}

TEST(what_is_written_reads_back_the_same) {
    uint64_t seed = 1;
    for (int round = 0; round < 1000; round++) {
        Value value = random_value(&seed, 3);
        const char *text = written(value).data;
        assert_true(value_equal(json(text), value));
        assert_json(json(text), text);
    }
}

// With no byte to spare, so that a sanitizer sees any read past the end.
static Slice mutate(Slice text, uint64_t *seed) {
    static const char bytes[] = "\"\\,:[]{}01-.eu \0\xff\xc3";
    size_t len = random_below(seed, 4) ? text.len : 1 + random_below(seed, (uint32_t)text.len);
    char *copy = arena_duplicate(&arena, text.data, len);
    copy[random_below(seed, (uint32_t)len)] = bytes[random_below(seed, sizeof bytes - 1)];
    return (Slice){copy, len};
}

TEST(validating_and_parsing_agree_on_damaged_text) {
    uint64_t seed = 2;
    int accepted = 0;
    for (int round = 0; round < 4000; round++) {
        Slice text = mutate(written(random_value(&seed, 2)), &seed);
        Value value;
        Error error;
        if (!json_parse(text, &arena, NULL, &error)) {
            assert_int_equal(refusal(text).line, 1);
            continue;
        }
        accepted++;
        assert_true(text_is_utf8(text));
        assert_true(json_parse(text, &arena, &value, &error));
        assert_true(value_equal(json(written(value).data), value));
    }
    assert_in_range(accepted, 400, 3600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_and_plain_strings_stay_in_the_text),
        cmocka_unit_test(escapes_are_decoded),
        cmocka_unit_test(a_fault_says_what_was_expected_and_where),
        cmocka_unit_test(a_wide_encoding_is_named),
        cmocka_unit_test(a_key_twice_is_refused_with_its_path),
        cmocka_unit_test(a_large_object_finds_each_key_and_a_repeat),
        cmocka_unit_test(long_lists_keep_their_neighbours),
        cmocka_unit_test(nesting_stops_at_the_limit),
        cmocka_unit_test(validating_leaves_the_arena_empty),
        cmocka_unit_test(kinds_that_json_lacks_are_written_as_strings_or_null),
        cmocka_unit_test(what_is_written_reads_back_the_same),
        cmocka_unit_test(validating_and_parsing_agree_on_damaged_text),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
