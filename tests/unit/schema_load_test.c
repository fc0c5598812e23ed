#include "schema_files.h"

#include <sys/stat.h>

static Slice fault_in(SchemaLibrary *library, const char *reference) {
    Error error = {0};
    assert_null(schema_load(library, SLICE(""), slice_of(reference), &error));
    return arena_format(&arena, "%.*s:%u: %.*s", SLICE_ARG(error.file), error.line,
                        SLICE_ARG(error.message));
}

#define assert_fault(reference, expected)                                                          \
    assert_slice_equal(fault_in(schema_library_new(&arena), (reference)), requoted(expected).data)

TEST(a_bad_keyword_is_refused_at_its_line) {
    static const char *const cases[][2] = {
        {"type: strng", "unknown type 'strng'; did you mean 'string'?"},
        {"type: [string, null]", "the type 'null' needs its quotes"},
        {"type: []", "'type' cannot be empty"},
        {"required: true", "'required' takes an array of keys, not a boolean"},
        {"required: [1]", "'required' takes strings as keys, not a number"},
        {"minimum: '1'", "'minimum' takes a number, not a string"},
        {"minLength: -1", "'minLength' takes a whole number from 0, not -1"},
        {"multipleOf: 0", "'multipleOf' must be above 0"},
        {"anyOf: []", "'anyOf' cannot be empty"},
        {"uniqueItems: yes", "'uniqueItems' takes true or false, not a string"},
        {"properties: {a: string}", "'properties' has a string where a schema belongs"},
        {"items: [{}]", "'items' has an array where a schema belongs; a schema for each position "
                        "goes in 'prefixItems'"},
        {"$id: a#b", "'$id' cannot have a fragment; use '$anchor'"},
        {"allOf: [{$id: x}, {$id: x, type: string}]", "the '$id' 'x' is used twice"},
        {"allOf: [{$anchor: x}, {$anchor: x, type: string}]", "the anchor 'x' is used twice"},
        {"$ref: #/a", "'$ref' takes a string (quote a # in YAML), not null"},
        {"$ref: '#/titel'",
         "broken '$ref': bad.yaml has nothing at #/titel; did you mean 'title'?"},
        {"$ref: '#/title'", "broken '$ref': bad.yaml#/title is a string, not a schema"},
        {"$ref: '#x'", "broken '$ref': bad.yaml has no anchor 'x'; a JSON Pointer starts with #/"},
        {"$ref: gone.json", "broken '$ref': cannot read the schema gone.json: no such file"},
        {"$ref: https://example.test/a",
         "broken '$ref': https://example.test/a is not a local file, and schemas are never "
         "fetched; save a copy and refer to its path"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_file("bad.yaml", arena_format(&arena, "title: t\nnot:\n  %s\n", cases[i][0]).data);
        assert_fault("bad.yaml", arena_format(&arena, "bad.yaml:3: %s", cases[i][1]).data);
    }
}

TEST(a_bad_pattern_is_refused_at_its_line) {
    write_file("bad.json", "{\n'type': 'string',\n'pattern': '(a'\n}");
    assert_true(slice_starts_with(fault_in(schema_library_new(&arena), "bad.json"),
                                  requoted("bad.json:3: bad pattern '(a': ")));
}

TEST(another_draft_is_refused_by_name_also_through_a_pointer) {
    write_file("old.yaml",
               "definitions: {a: {}}\n$schema: http://json-schema.org/draft-03/schema#");
    const char *expected = "old.yaml:2: the dialect 'http://json-schema.org/draft-03/schema#' is "
                           "not supported; these are: 2020-12, draft-07, draft-04, OpenAPI 3.1";
    assert_fault("old.yaml", expected);
    assert_fault("old.yaml#/definitions/a", expected);
}

TEST(a_fault_is_found_by_every_load_that_reaches_it_and_by_no_other) {
    write_file("parts.yaml", "type: {$ref: '#/bad'}\nbad: {minimum: x}\ngood: {type: string}\n");
    SchemaLibrary *library = schema_library_new(&arena);
    const char *expected = "parts.yaml:2: \"minimum\" takes a number, not a string";
    assert_slice_equal(fault_in(library, "parts.yaml#/type"), expected);
    assert_slice_equal(fault_in(library, "parts.yaml#/type"), expected);
    assert_slice_equal(fault_in(library, "parts.yaml#/bad"), expected);
    Error error;
    const Schema *good = schema_load(library, SLICE("."), SLICE("parts.yaml#/good"), &error);
    assert_violations(good, "1", "$ must be a string, not a number (type)");
    assert_ptr_equal(good, schema_load(library, SLICE(""), SLICE("parts.yaml#/good"), &error));
}

TEST(references_are_seen_from_their_own_file_whatever_its_id) {
    assert_int_equal(mkdir("my parts", 0700), 0);
    write_file("order.json", "{'$id': 'https://example.test/order', 'properties': "
                             "{'by': {'$ref': 'my%20parts/api.yaml#/paths/~1users~1{id}'}}}");
    write_file("my parts/api.yaml", "paths:\n  /users/{id}: {$ref: user.yaml}\n");
    write_file("my parts/user.yaml", "$id: https://example.test/order\nrequired: [id]\n"
                                     "properties: {last: {$ref: ../order.json}}\n");
    assert_violations(load("order.json"), "{'by': {'id': 1, 'last': {'by': {}}}}",
                      "$.by.last.by lacks the key 'id' (required)");
    write_file("my parts/user.yaml", "\ntype: 1\n");
    assert_fault("order.json",
                 "my parts/user.yaml:2: 'type' takes a name or an array of names, not a number");
}

TEST(ids_and_anchors_name_schemas_inside_a_file) {
    const Schema *schema = compile(
        "{'$id': 'https://example.test/a/root', 'prefixItems': [{'$ref': '../b/n'}, {'$ref': '#s'},"
        " {'$ref': '/b/n#s'}], '$defs': {'s': {'$anchor': 's', 'type': 'string'}, 'n': {'$id': "
        "'/b/n', 'type': 'number', '$defs': {'s': {'$anchor': 's', 'type': 'null'}}}}}");
    assert_valid(schema, "[1, 'a', null]");
    assert_violations(schema, "[1, 'a', 'a']", "$[2] must be null, not a string (type)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_keyword_is_refused_at_its_line),
        cmocka_unit_test(a_bad_pattern_is_refused_at_its_line),
        cmocka_unit_test(another_draft_is_refused_by_name_also_through_a_pointer),
        cmocka_unit_test(a_fault_is_found_by_every_load_that_reaches_it_and_by_no_other),
        cmocka_unit_test(references_are_seen_from_their_own_file_whatever_its_id),
        cmocka_unit_test(ids_and_anchors_name_schemas_inside_a_file),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
