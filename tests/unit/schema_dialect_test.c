#include "schema_files.h"

#define DRAFT_07 "'$schema': 'http://json-schema.org/draft-07/schema#', "
#define DRAFT_04 "'$schema': 'http://json-schema.org/draft-04/schema#', "

static const Schema *component(const char *version, const char *schemas) {
    write_file(
        "api.yaml",
        arena_format(&arena, "openapi: %s\ncomponents: {schemas: {%s}}\n", version, schemas).data);
    return load("api.yaml#/components/schemas/A");
}

TEST(a_list_of_items_is_a_tuple_in_the_older_drafts) {
    const Schema *tuple =
        compile("{" DRAFT_07 "'additionalItems': false, 'items': [{'type': 'string'}]}");
    assert_violations(
        tuple, "[1, 2]",
        "$[0] must be a string, not a number (type)\n$[1] is not allowed (additionalItems)");
    assert_valid(compile("{" DRAFT_04 "'items': {}, 'additionalItems': false}"), "[1, 2]");
}

TEST(a_reference_hides_its_siblings_only_in_the_older_drafts) {
#define SIBLINGS "'$ref': '#/definitions/a', 'type': 'string', 'definitions': {'a': {}}}"
    assert_valid(compile("{" DRAFT_07 SIBLINGS), "1");
    assert_violations(compile("{" SIBLINGS), "1", "$ must be a string, not a number (type)");
}

TEST(draft_04_has_flags_for_exclusive_bounds_and_its_own_id) {
    const Schema *schema = compile(
        "{" DRAFT_04 "'allOf': [{'$ref': '#n'}], 'definitions': {'n': {'id': '#n', "
        "'exclusiveMinimum': true, 'minimum': 1, 'maximum': 2, 'exclusiveMaximum': false}}}");
    assert_valid(schema, "2");
    assert_violations(schema, "1", "$ must be above 1 (exclusiveMinimum)");
}

TEST(a_file_that_names_no_dialect_has_that_of_each_reference_to_it) {
    write_file("text.yaml", "{type: string, nullable: true}");
    write_file("api.yaml", "{openapi: 3.0.3, a: {$ref: text.yaml}}");
    const Schema *schema =
        compile("{'prefixItems': [{'$ref': 'api.yaml#/a'}, {'$ref': 'text.yaml'}]}");
    assert_violations(schema, "[null, null]", "$[1] must be a string, not null (type)");
}

TEST(nullable_counts_in_openapi_3_0_only) {
    assert_valid(component("3.0.3", "A: {nullable: true, type: string}"), "null");
    assert_violations(component("3.0.3", "A: {nullable: true, type: string, enum: [a]}"), "null",
                      "$ must be 'a' (enum)");
    assert_violations(component("3.1.0", "A: {nullable: true, type: string}"), "null",
                      "$ must be a string, not null (type)");
}

TEST(a_write_only_property_is_neither_required_nor_allowed) {
    static const char *const versions[] = {"3.0.0", "3.1.1"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        const Schema *schema =
            component(versions[i],
                      "A: {allOf: [{$ref: '#/components/schemas/B'}, {required: [id, pin]}]}, P: "
                      "{writeOnly: true},"
                      "B: {required: [pin], properties: {pin: {$ref: '#/components/schemas/P'}}}");
        assert_valid(schema, "{'id': 1}");
        assert_violations(
            schema, "{'pin': 1}",
            "$.pin must not be in a response (writeOnly)\n$ lacks the key 'id' (required)");
    }
}

TEST(components_of_openapi_3_1_may_have_ids_anchors_and_dialects) {
    const Schema *schema = component(
        "3.1.0",
        "A: {prefixItems: [{$ref: '#b'}, {$ref: 'urn:c'}, {$ref: '#/components/schemas/D'}]},"
        "B: {$anchor: b, const: 1}, C: {$id: 'urn:c', const: 2}, D: {" DRAFT_07
        "items: [{const: 3}]}");
    assert_violations(schema, "[0, 0, [0]]",
                      "$[0] must be 1 (const)\n$[1] must be 2 (const)\n$[2][0] must be 3 (const)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_of_items_is_a_tuple_in_the_older_drafts),
        cmocka_unit_test(a_reference_hides_its_siblings_only_in_the_older_drafts),
        cmocka_unit_test(draft_04_has_flags_for_exclusive_bounds_and_its_own_id),
        cmocka_unit_test(a_file_that_names_no_dialect_has_that_of_each_reference_to_it),
        cmocka_unit_test(nullable_counts_in_openapi_3_0_only),
        cmocka_unit_test(a_write_only_property_is_neither_required_nor_allowed),
        cmocka_unit_test(components_of_openapi_3_1_may_have_ids_anchors_and_dialects),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
