#include "json_fixture.h"

#include "value/diff.h"

static bool equal(Value a, Value b) {
    bool same = value_equal(a, b);
    assert_int_equal(value_equal(b, a), same);
    assert_int_equal(diff_values(a, b, &arena, NULL, 0) == 0, same);
    if (same)
        assert_int_equal(value_hash(a), value_hash(b));
    return same;
}

static Value key_length(const Lazy *lazy __attribute__((unused)), Slice key, Arena *into) {
    return value_integer(into, (int64_t)key.len);
}

static Value two_keys(const Lazy *lazy __attribute__((unused)), Arena *into) {
    return value_copy(json("[\"a\",\"bb\"]"), into);
}

TEST(equality_is_deep_and_ignores_key_order_and_spelling) {
    assert_true(equal(json("{\"a\":[1.0,null],\"b\":2}"), json("{\"b\":2e0,\"a\":[1,null]}")));
    assert_true(equal(value_of_text(VALUE_BYTES, SLICE("x")), json("\"x\"")));
    assert_false(equal(json("[1,2]"), json("[2,1]")));
    assert_false(equal(json("{\"a\":null}"), json("{\"b\":null}")));
    assert_false(equal(json("{\"a\":1}"), json("{\"A\":1}")));
    assert_false(equal(json("1"), json("\"1\"")));
    assert_false(equal(json("true"), json("false")));
    assert_false(equal(json("null"), value_of_kind(VALUE_ABSENT)));
    assert_false(equal(value_duration(1), value_duration(2)));
}

TEST(a_caseless_object_matches_keys_in_any_case) {
    Value headers = json("{\"etag\":1,\"vary\":1}");
    headers.flags |= VALUE_CASELESS;
    assert_json(value_field(value_copy(headers, &arena), SLICE("ETag"), &arena), "1");
    assert_true(equal(headers, json("{\"Vary\":1,\"ETag\":1}")));
    assert_false(equal(headers, json("{\"etag\":1,\"ETag\":1}")));
}

TEST(a_lazy_value_acts_as_its_object) {
    static const LazyType type = {.field = key_length, .keys = two_keys};
    Value lazy = value_lazy(&(Lazy){&type});
    assert_json(lazy, "{\"a\":1,\"bb\":2}");
    assert_true(equal(lazy, json("{\"bb\":2,\"a\":1}")));
    assert_int_equal(value_copy(lazy, &arena).kind, VALUE_OBJECT);
}

TEST(a_copy_borrows_nothing) {
    char text[] = "{\"key\":[\"text\",12]}";
    Value copy = value_copy(json(text), &arena);
    memset(text, '?', sizeof text);
    assert_json(copy, "{\"key\":[\"text\",12]}");
}

TEST(a_diff_lists_the_deepest_paths_and_counts_the_rest) {
    Difference found[3];
    assert_int_equal(diff_values(json("{\"a\":{\"b\":[1,2]},\"c\":1,\"d\":1}"),
                                 json("{\"e\":1,\"d\":1.0,\"a\":{\"b\":[1,3,4]}}"), &arena, found,
                                 COUNT_OF(found)),
                     4);
    assert_writes(".a.b[1]", path_write, found[0].path);
    assert_json(found[0].left, "2");
    assert_json(found[0].right, "3");
    assert_writes(".a.b[2]", path_write, found[1].path);
    assert_int_equal(found[1].left.kind, VALUE_ABSENT);
    assert_writes(".c", path_write, found[2].path);
    assert_int_equal(found[2].right.kind, VALUE_ABSENT);
}

TEST(a_path_is_written_as_an_expression_or_a_pointer) {
    Path name = {.key = SLICE("x-id")}, odd = {&name, SLICE("a/~b"), 0}, item = {&odd, {0}, 2};
    assert_writes(".x-id[\"a/~b\"][2]", path_write, &item);
    assert_writes("/x-id/a~1~0b/2", path_write_pointer, &item);
    assert_writes("[\"1\"]", path_write, &(Path){.key = SLICE("1")});
}

TEST(a_pointer_finds_a_part_or_nothing) {
    Value root = json("{\"a/~b\":[5,6],\"\":7}");
    assert_json(path_follow_pointer(root, SLICE("/a~1~0b/1")), "6");
    assert_json(path_follow_pointer(root, SLICE("/")), "7");
    assert_int_equal(path_follow_pointer(root, SLICE("")).kind, VALUE_OBJECT);
    static const char *const missing[] = {"a", "/a~1~0b/2", "/a~1~0b/01", "/a~1~b", "//x", "/~"};
    for (size_t i = 0; i < COUNT_OF(missing); i++)
        assert_int_equal(path_follow_pointer(root, slice_of(missing[i])).kind, VALUE_ABSENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equality_is_deep_and_ignores_key_order_and_spelling),
        cmocka_unit_test(a_caseless_object_matches_keys_in_any_case),
        cmocka_unit_test(a_lazy_value_acts_as_its_object),
        cmocka_unit_test(a_copy_borrows_nothing),
        cmocka_unit_test(a_diff_lists_the_deepest_paths_and_counts_the_rest),
        cmocka_unit_test(a_path_is_written_as_an_expression_or_a_pointer),
        cmocka_unit_test(a_pointer_finds_a_part_or_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
