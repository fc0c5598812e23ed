#include "json_fixture.h"
#include "temporary_file.h"

#include "value/document.h"
#include "value/yaml_node.h"

TEST(json_and_yaml_read_alike_and_know_their_lines) {
    Slice paths[] = {temporary_file(".json", SLICE("{\"x\": 0,\n\"a/b\":\n[1,\n2]}")),
                     temporary_file(".yaml", SLICE("x: 0\na/b:\n- 1\n- 2\n"))};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        Value value;
        Error error;
        assert_true(document_read(paths[i], &arena, &value, &error));
        assert_json(value, "{\"x\":0,\"a/b\":[1,2]}");
        assert_int_equal(document_line(paths[i], SLICE("/a~1b/1")), 4);
        assert_int_equal(document_line(paths[i], SLICE("/a~1b/9/z")), 2);
    }
}

TEST(an_error_names_the_file_and_the_line) {
    Slice path = temporary_file(".yaml", SLICE("a: 1\na: 2\n"));
    Value value;
    Error error;
    assert_false(document_read(path, &arena, &value, &error));
    assert_slice_equal(error.file, path.data);
    assert_int_equal(error.line, 2);
    assert_slice_equal(error.message, "duplicate key \"a\"; it is first set on line 1");
    assert_false(document_read(SLICE("missing.json"), &arena, &value, &error));
    assert_slice_equal(error.file, "missing.json");
    assert_slice_equal(error.message, "no such file");
}

TEST(a_json_file_has_the_same_limit_on_values) {
    Slice items = nest("0,", "0", "", YAML_NODE_MAX_VALUES - 1);
    Slice path = temporary_file(".json", arena_format(&arena, "[%s]", items.data));
    Value value;
    Error error;
    assert_false(document_read(path, &arena, &value, &error));
    assert_slice_equal(error.message, "it is over the limit of 10 million values");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_and_yaml_read_alike_and_know_their_lines),
        cmocka_unit_test(an_error_names_the_file_and_the_line),
        cmocka_unit_test(a_json_file_has_the_same_limit_on_values),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
