#include "schema_files.h"

typedef struct {
    const char *schema, *valid, *invalid, *violations;
} Case;

static void check_cases(const Case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const Schema *schema = compile(cases[i].schema);
        assert_valid(schema, cases[i].valid);
        assert_violations(schema, cases[i].invalid, cases[i].violations);
    }
}

TEST(scalars_are_checked_exactly) {
    static const Case cases[] = {
        {"{'type': 'integer'}", "1.0e2", "1.5", "$ must be an integer, not a number (type)"},
        {"{'type': ['null', 'integer', 'string']}", "null", "[]",
         "$ must be a string, an integer or null, not an array (type)"},
        {"{'minimum': 0}", "-0.0", "-0.5", "$ must be at least 0 (minimum)"},
        {"{'maximum': 9007199254740992}", "9007199254740992", "9007199254740993",
         "$ must be at most 9007199254740992 (maximum)"},
        {"{'exclusiveMinimum': 2}", "2.01", "20e-1", "$ must be above 2 (exclusiveMinimum)"},
        {"{'exclusiveMaximum': -2}", "-2.5", "-2", "$ must be below -2 (exclusiveMaximum)"},
        {"{'multipleOf': 0.01}", "19.99", "0.005", "$ must be a multiple of 0.01 (multipleOf)"},
        {"{'multipleOf': 3}", "-9", "10", "$ must be a multiple of 3 (multipleOf)"},
        {"{'minLength': 2}", "'ab'", "'😀'", "$ must have at least 2 characters, not 1 (minLength)"},
        {"{'maxLength': 1}", "'é'", "'ab'", "$ must have at most 1 character, not 2 (maxLength)"},
        {"{'pattern': '^a+$'}", "7", "'ab'", "$ must match ^a+$ (pattern)"},
        {"{'const': {'a': 1}}", "{'a': 1.0}", "{}", "$ must be {'a':1} (const)"},
        {"{'enum': [1, 2, 3, 4, 5, 6, 7, 8, 'x']}", "8.0", "'8'",
         "$ must be one of [1,2,3,4,5,6,7,8,'x'] (enum)"},
    };
    check_cases(cases, COUNT_OF(cases));
}

TEST(lists_name_the_item_at_fault) {
    static const Case cases[] = {
        {"{'prefixItems': [{'type': 'null'}], 'items': false}", "[null]", "[1, 2]",
         "$[0] must be null, not a number (type)\n$[1] is not allowed (items)"},
        {"{'minItems': 1}", "[0]", "[]", "$ must have at least 1 item, not 0 (minItems)"},
        {"{'uniqueItems': true}", "[1, true, '1']", "[0, {'a': 1, 'b': 2}, {'b': 2, 'a': 1.0}]",
         "$ has the same item at [1] and [2] (uniqueItems)"},
        {"{'contains': {'const': 1}}", "[0, 1]", "[0]",
         "$ has no item that matches {'const':1} (contains)"},
        {"{'contains': {'const': 1}, 'minContains': 0, 'maxContains': 1}", "[]", "[1, 1]",
         "$ must have at most 1 matching item, not 2 (maxContains)"},
        {"{'allOf': [{'prefixItems': [true]}], 'contains': {'const': 1}, 'unevaluatedItems': "
         "false}",
         "[0, 1, 1]", "[0, 1, 2]", "$[2] is not allowed (unevaluatedItems)"},
    };
    check_cases(cases, COUNT_OF(cases));
}

TEST(objects_name_the_key_at_fault) {
    static const Case cases[] = {
        {"{'required': ['a', 'b'], 'properties': {'a': {}}}", "{'b': null, 'a': 1}", "{'a': 1}",
         "$ lacks the key 'b' (required)"},
        {"{'properties': {'name': {}}, 'patternProperties': {'^x-': {'type': 'string'}}, "
         "'additionalProperties': false}",
         "{'x-a': '', 'name': 1}", "{'nmae': 1, 'x-a': 1}",
         "$.nmae is not an allowed key; did you mean 'name'? (additionalProperties)\n"
         "$.x-a must be a string, not a number (type)"},
        {"{'propertyNames': {'maxLength': 2}}", "{'ab': 1}", "{'abc': 1}",
         "$.abc has a name that must have at most 2 characters, not 3 (propertyNames)"},
        {"{'dependentRequired': {'card': ['cvv']}}", "{'cvv': 1}", "{'card': 1}",
         "$ lacks the key 'cvv', which goes with 'card' (dependentRequired)"},
        {"{'dependentSchemas': {'a': {'maxProperties': 1}}}", "{'b': 1, 'c': 1}",
         "{'a': 1, 'b': 1}", "$ must have at most 1 key, not 2 (maxProperties)"},
        {"{'anyOf': [{'properties': {'a': {}}}, {'properties': {'b': {'type': 'null'}}}], "
         "'unevaluatedProperties': false}",
         "{'a': 1, 'b': null}", "{'a': 1, 'b': 1}",
         "$.b is not an allowed key (unevaluatedProperties)"},
    };
    check_cases(cases, COUNT_OF(cases));
}

TEST(alternatives_are_explained_by_the_one_that_was_meant) {
    static const Case cases[] = {
        {"{'anyOf': [{'type': 'string'}, {'type': 'null'}]}", "null", "1",
         "$ must be a string or null, not a number (anyOf)"},
        {"{'anyOf': [{'type': 'null'}, {'type': 'object', 'required': ['id']}]}", "null", "{}",
         "$ lacks the key 'id' (required)"},
        {"{'oneOf': [{'properties': {'is': {'const': 'cat'}}, 'required': ['lives']}, "
         "{'properties': {'is': {'const': 'dog'}}, 'required': ['bark']}]}",
         "{'is': 'cat', 'lives': 9}", "{'is': 'dog'}", "$ lacks the key 'bark' (required)"},
        {"{'anyOf': [{'required': ['a']}, {'properties': {'b': {'minimum': 2}}}]}", "{}",
         "{'b': 1}",
         "$ matches none of the 2 alternatives: (1) lacks the key 'a'; (2) .b must be at least 2 "
         "(anyOf)"},
        {"{'oneOf': [{'minimum': 1}, false, {'maximum': 3}]}", "4", "2",
         "$ must match only one alternative, but matches (1) and (3) (oneOf)"},
        {"{'not': {'type': 'null'}}", "1", "null", "$ must not match {'type':'null'} (not)"},
        {"{'if': {'minimum': 10}, 'then': {'multipleOf': 10}, 'else': {'const': 1}}", "20", "2",
         "$ must be 1 (const)"},
    };
    check_cases(cases, COUNT_OF(cases));
}

TEST(a_dynamic_reference_takes_the_outermost_anchor) {
    const Schema *schema =
        compile("{'$ref': 'page', '$defs': {'mine': {'$dynamicAnchor': 'row', 'type': 'string'}, "
                "'page': {'$id': 'page', 'items': {'$dynamicRef': '#row'}, "
                "'$defs': {'any': {'$dynamicAnchor': 'row'}}}}}");
    assert_violations(schema, "['a', 1]", "$[1] must be a string, not a number (type)");
    assert_valid(load("schema.json#/$defs/page"), "['a', 1]");
}

static SchemaResult verdict(const char *schema, const char *instance) {
    return schema_validate(compile(schema), json(instance), &arena, NULL);
}

TEST(formats_are_asserted) {
    static const char *const cases[][3] = {
        {"date", "['2024-02-29', '2000-02-29', 5]",
         "['1900-02-29', '2024-13-01', '2024-1-01', '']"},
        {"time", "['09:30:00.5z', '23:59:60Z', '15:59:60-08:00', '00:59:60+01:00']",
         "['09:30:00', '24:00:00Z', '12:00:60Z', '09:30:00.Z', '09:30:00+24:00', '09:30']"},
        {"date-time", "['2024-05-31t09:30:00+02:00']", "['2024-05-31 09:30:00Z', '2024-05-31']"},
        {"uuid", "['0a1B2c3d-0000-4000-8000-00000000000F']",
         "['0a1b2c3g-0000-4000-8000-00000000000f', '0a1b2c3d']"},
        {"email", "['a.b+c@example.test', '\\'a @b\\'@x', 'a@[127.0.0.1]', 'a@[IPv6:::1]']",
         "['a', '@x', 'a@', 'a..b@x', 'a b@x', 'a@-x', 'a@x.', 'a@[1]']"},
        {"uri", "['http://u:p@[::1]:80/a%20b?c=/?#d', 'urn:a:b', 'file:///a']",
         "['/a', 'a', '1a:b', 'http://a b', 'http://a:b/', 'a:%2', 'a:b#c#d', 'a:é']"},
        {"ipv4", "['127.0.0.1']", "['127.0.0.256', '127.0.0.01', '127.1', '127.0.0.1\\u0000']"},
        {"ipv6", "['::1', '::ffff:127.0.0.1']", "['1::2::3', '::1%lo', '127.0.0.1']"},
        {"int32", "[-2147483648, 2147483647, 'x']", "[2147483648, -2147483649, 1.5]"},
        {"int64", "[9223372036854775807]", "[9223372036854775808]"},
        {"colour", "['anything']", "[]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i][0];
        assert_valid(compile(arena_format(&arena, "{'items': {'format': '%s'}}", name).data),
                     cases[i][1]);
        assert_valid(
            compile(arena_format(&arena, "{'items': {'not': {'format': '%s'}}}", name).data),
            cases[i][2]);
    }
}

TEST(keys_of_a_caseless_object_match_without_case) {
    const Schema *schema = compile("{'properties': {'ETag': {'type': 'string'}}}");
    Value headers = json("{'etag': 1}");
    assert_int_equal(schema_validate(schema, headers, &arena, NULL), SCHEMA_VALID);
    headers.flags |= VALUE_CASELESS;
    assert_int_equal(schema_validate(schema, headers, &arena, NULL), SCHEMA_INVALID);
}

TEST(a_large_list_keeps_the_first_violations_and_counts_the_rest) {
    enum { COUNT = 300000 };
    Value *items = ARENA_ARRAY(&arena, Value, COUNT);
    for (int i = 0; i < COUNT; i++)
        items[i] = value_integer(&arena, i % (COUNT - 1));
    Value list = value_list(items, COUNT);
    Violations violations;
    schema_validate(compile("{'items': {'minimum': 100}}"), list, &arena, &violations);
    assert_int_equal(violations.count, SCHEMA_MAX_VIOLATIONS);
    assert_int_equal(violations.total, 101);
    assert_slice_equal(value_text(violations.items[19].found), "19");
    schema_validate(compile("{'uniqueItems': true}"), list, &arena, &violations);
    assert_slice_equal(violations.items[0].message, "has the same item at [0] and [299999]");
}

TEST(giving_up_is_never_a_pass) {
    static const char *const endless[] = {
        "{'$ref': '#'}",
        "{'not': {'$ref': '#'}}",
        "{'anyOf': [{'$ref': '#'}, true]}",
        "{'oneOf': [{'$ref': '#'}, true]}",
        "{'if': {'$ref': '#'}, 'unevaluatedProperties': true}",
        "{'dependentSchemas': {'a': {'$ref': '#'}}, 'unevaluatedProperties': true}",
    };
    for (size_t i = 0; i < COUNT_OF(endless); i++)
        assert_int_equal(verdict(endless[i], "{'a': 1}"), SCHEMA_GAVE_UP);
    assert_violations(compile("{'not': {'pattern': '^(a+)+$'}}"),
                      "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'",
                      "$ gave up: the pattern ^(a+)+$ takes too long (pattern)");
}

TEST(references_that_multiply_give_up) {
    Buffer text = {0};
    for (int i = 0; i < 60; i++)
        buffer_format(&text, "s%d: {allOf: [$ref: '#/s%d', $ref: '#/s%d']}\n", i, i + 1, i + 1);
    buffer_append_text(&text, "s60: {type: number}\n");
    write_file("doubling.yaml", buffer_finish(&text, &arena).data);
    Violations violations;
    assert_int_equal(schema_validate(load("doubling.yaml#/s0"), json("1"), &arena, &violations),
                     SCHEMA_GAVE_UP);
    assert_slice_equal(violations.items[0].message,
                       "gave up: the schema's references check the same values too many times");
}

TEST(a_tree_as_deep_as_json_allows_is_checked_even_with_its_tags_last) {
    Buffer text = {0};
    for (int i = 1; i < JSON_MAX_DEPTH; i++)
        buffer_append_text(&text, "{'of': ");
    buffer_append_text(&text, "{'is': 'a'}");
    for (int i = 1; i < JSON_MAX_DEPTH; i++)
        buffer_append_text(&text, ", 'is': 'b'}");
    assert_int_equal(
        verdict("{'oneOf': [{'properties': {'of': {'$ref': '#'}, 'is': {'const': 'a'}}},"
                " {'properties': {'of': {'$ref': '#'}, 'is': {'const': 'b'}}}]}",
                buffer_finish(&text, &arena).data),
        SCHEMA_VALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_checked_exactly),
        cmocka_unit_test(lists_name_the_item_at_fault),
        cmocka_unit_test(objects_name_the_key_at_fault),
        cmocka_unit_test(alternatives_are_explained_by_the_one_that_was_meant),
        cmocka_unit_test(a_dynamic_reference_takes_the_outermost_anchor),
        cmocka_unit_test(formats_are_asserted),
        cmocka_unit_test(keys_of_a_caseless_object_match_without_case),
        cmocka_unit_test(a_large_list_keeps_the_first_violations_and_counts_the_rest),
        cmocka_unit_test(giving_up_is_never_a_pass),
        cmocka_unit_test(references_that_multiply_give_up),
        cmocka_unit_test(a_tree_as_deep_as_json_allows_is_checked_even_with_its_tags_last),
    };
    return cmocka_run_group_tests(tests, enter_directory, leave_directory);
}
