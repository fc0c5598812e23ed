#include "json_fixture.h"

#include "value/yaml_node.h"

static YamlDocument parse(Slice text) {
    YamlDocument document;
    Error error;
    if (!yaml_node_parse(text, &arena, &document, &error))
        fail_msg("%s: %s", text.data, error.message.data);
    arena_on_release(&arena, free, document.faults.items);
    return document;
}

static Slice placed(Error error) {
    return arena_format(&arena, "%u: %.*s", error.line, SLICE_ARG(error.message));
}

// The document as JSON, or else its first error.
static Slice read_yaml(Slice text) {
    YamlDocument document;
    Value value;
    Error error;
    if (!yaml_node_parse(text, &arena, &document, &error))
        return placed(error);
    arena_on_release(&arena, free, document.faults.items);
    if (document.faults.count)
        return placed(document.faults.items[0]);
    if (!yaml_node_value(&document.root, &arena, &value, &error))
        return placed(error);
    Buffer out = {0};
    json_write(&out, value);
    return buffer_finish(&out, &arena);
}

#define assert_reads(yaml, expected) assert_slice_equal(read_yaml(SLICE(yaml)), (expected))

static Slice source_of(const YamlDocument *document, const YamlNode *node) {
    return slice_skip(slice_take(document->source, node->end), node->start);
}

TEST(plain_scalars_follow_the_core_schema) {
    assert_reads("[no, on, 2026-01-01, 1_000, 1e, 0x, ., ~, Null, TRUE, '1', !!str 2, !!int '3']",
                 "[\"no\",\"on\",\"2026-01-01\",\"1_000\",\"1e\",\"0x\",\".\",null,null,true,\"1\","
                 "\"2\",3]");
    assert_reads("[1.10, +1, -.5, 2., 1.e3, 0x1F, 0o17, 0xFFFFFFFFFFFFFFFFF]",
                 "[1.10,1,-0.5,2,1e3,31,15,295147905179352825855]");
    assert_reads("# nothing\n", "null");
}

TEST(what_json_cannot_hold_is_refused_with_its_line) {
    assert_reads("\n- 007", "2: the number 007 has a leading zero; quote it to make it a string");
    assert_reads("-.inf", "1: JSON has no number -.inf; quote it to make it a string");
    assert_reads("!x 1", "1: unknown YAML tag; quote a value that starts with !");
    assert_reads("!!int x", "1: unknown YAML tag; quote a value that starts with !");
    assert_reads("a: {{ x }}",
                 "1: a key cannot be a list or a map; quote a value that starts with {{");
}

TEST(own_keys_win_a_merge_and_then_earlier_sources) {
    assert_reads("[&a {x: 1, y: 1}, &b {y: 2, z: 2}, {<<: [*a, *b], x: 3}, {'<<': 4}]",
                 "[{\"x\":1,\"y\":1},{\"y\":2,\"z\":2},{\"y\":1,\"z\":2,\"x\":3},{\"<<\":4}]");
    assert_reads("[&a 1, *a, &a 2, *a]", "[1,1,2,2]");
    assert_reads("<<: 1", "1: << takes a map or a list of maps");
}

TEST(a_key_twice_is_a_fault_and_the_first_stays) {
    Buffer text = {0};
    for (int i = 0; i < 42; i++)
        buffer_format(&text, "k%d: %d\n", i < 40 ? i : (i - 40) * 30, i);
    YamlDocument document = parse(buffer_finish(&text, &arena));
    assert_int_equal(document.root.len, 40);
    assert_int_equal(document.faults.count, 2);
    assert_slice_equal(placed(document.faults.items[1]),
                       "42: duplicate key \"k30\"; it is first set on line 31");
    assert_slice_equal(yaml_node_text(yaml_node_find(&document.root, SLICE("k0"))), "0");
}

TEST(syntax_faults_name_their_cause) {
    const char *tab = "2: YAML does not allow a tab here; indent with spaces";
    assert_reads("a:\n\tb: 1", tab);
    assert_reads("a: 1\n\tb: 1", tab);
    assert_reads("a: |\n\tb", tab);
    assert_reads("a:\n  -\tb", tab);
    assert_reads("a: [1,\n", "2: not valid YAML: did not find expected node content");
    assert_reads("a: 'x\nb: 1",
                 "2: not valid YAML: found unexpected end of stream while scanning a "
                 "quoted scalar that starts on line 1");
    assert_reads("a: 1\nb: \xff", "2: not valid YAML: invalid leading UTF-8 octet");
    assert_reads("a\n---\nb", "2: a second YAML document starts here; a file holds only one");
    assert_reads("*a", "1: this alias has no anchor before it; quote a value that starts with *");
    assert_reads("&a [*a]", "1: the alias *a stands inside its own anchor");
}

static Slice alias_bomb(const char *leaf, int levels) {
    Buffer text = {0};
    buffer_format(&text, "- &a0 %s\n", leaf);
    for (int level = 1; level <= levels; level++)
        buffer_format(&text, "- &a%d [%s]\n", level,
                      nest(arena_format(&arena, "*a%d,", level - 1).data, "", "", 10).data);
    return buffer_finish(&text, &arena);
}

TEST(limits_hold_once_aliases_are_followed) {
    assert_slice_equal(read_yaml(alias_bomb("x", 30)),
                       "8: it is over the limit of 10 million values once aliases are followed");
    assert_slice_equal(read_yaml(alias_bomb(nest("x", "", "", 1000).data, 6)),
                       "7: it is over the limit of 256 MiB of text once aliases are followed");
    Slice deepest = nest("[", "", "]", YAML_NODE_MAX_DEPTH);
    assert_slice_equal(read_yaml(deepest), deepest.data);
    assert_slice_equal(read_yaml(nest("[", "", "]", 100000)),
                       "1: nesting is over the limit of 256 levels");
    assert_slice_equal(
        read_yaml(arena_format(&arena, "- &a %s\n- [*a]", nest("[", "", "]", 255).data)),
        "2: nesting is over the limit of 256 levels");
}

TEST(utf16_and_json_escapes_are_read) {
    assert_reads("\xff\xfe[\0\xe9\0]\0", "[\"é\"]");
    assert_reads("\xfe\xff\0[\0\xe9\0]", "[\"é\"]");
    assert_reads("\xff\xfe[\0\0\xdc]\0", "1: the file starts as UTF-16 but is not valid UTF-16");
    assert_reads("{\n\t\"a\": \"\\ud83d\\ude00\\/\\\\ud83d\"\n}", "{\"a\":\"😀/\\\\ud83d\"}");
}

TEST(traps_show_in_flags_and_offsets) {
    YamlDocument document = parse(SLICE("- {{ é }}\n- a == \"x: y\" # note\n- a == \"x #y\"\n"
                                        "- !body.ok\n- ! body.ok\n- [s in (1, 2), k: v ]\n"));
    const YamlNode *items = document.root.items;
    assert_int_equal(items[0].pairs[0].key.flags, NODE_FLOW | NODE_IN_FLOW);
    assert_slice_equal(source_of(&document, &items[0]), "{{ é }}");
    assert_int_equal(items[1].kind, NODE_MAP);
    assert_slice_equal(source_of(&document, &items[1]), "a == \"x: y\"");
    assert_true(slice_starts_with(slice_skip(document.source, items[2].end), SLICE(" #y")));
    assert_int_equal(items[3].flags, NODE_TAGGED);
    assert_slice_equal(source_of(&document, &items[3]), "!body.ok");
    assert_int_equal(items[4].flags, NODE_TAGGED);
    assert_slice_equal(source_of(&document, &items[4]), "! body.ok");
    assert_int_equal(items[5].items[0].flags, NODE_IN_FLOW);
    assert_slice_equal(source_of(&document, &items[5].items[0]), "s in (1");
    assert_slice_equal(source_of(&document, &items[5].items[2]), "k: v");
}

TEST(a_scalar_borrows_the_source_where_it_can) {
    Slice text = SLICE("[plain, 'quoted', 'it''s']");
    const YamlNode *items = parse(text).root.items;
    assert_ptr_equal(items[0].text, text.data + 1);
    assert_ptr_equal(items[1].text, text.data + 9);
    assert_slice_equal(yaml_node_text(&items[2]), "it's");
}

TEST(offsets_are_bytes_whatever_comes_before) {
    static const char *const nodes[] = {"plain",  "é😀 x",     "'日本'",  "\"\\u00e9ß\"",
                                        "[é, ü]", "{ñ: [1]}", "&a ключ", "ö: 😀"};
    static const char *const ends[] = {"\n", "\r\n", " # €\n", "  \r\n"};
    uint64_t seed = 4;
    for (int round = 0; round < 300; round++) {
        const char *chosen[20];
        Buffer text = {0};
        buffer_append_text(&text, round % 2 ? "\xef\xbb\xbf" : "");
        for (size_t i = 0; i < COUNT_OF(chosen); i++) {
            chosen[i] = nodes[random_below(&seed, COUNT_OF(nodes))];
            buffer_format(&text, "- %s%s", chosen[i], ends[random_below(&seed, COUNT_OF(ends))]);
        }
        YamlDocument document = parse(buffer_finish(&text, &arena));
        for (size_t i = 0; i < COUNT_OF(chosen); i++) {
            assert_slice_equal(source_of(&document, &document.root.items[i]), chosen[i]);
            assert_int_equal(document.root.items[i].line, i + 1);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_scalars_follow_the_core_schema),
        cmocka_unit_test(what_json_cannot_hold_is_refused_with_its_line),
        cmocka_unit_test(own_keys_win_a_merge_and_then_earlier_sources),
        cmocka_unit_test(a_key_twice_is_a_fault_and_the_first_stays),
        cmocka_unit_test(syntax_faults_name_their_cause),
        cmocka_unit_test(limits_hold_once_aliases_are_followed),
        cmocka_unit_test(utf16_and_json_escapes_are_read),
        cmocka_unit_test(traps_show_in_flags_and_offsets),
        cmocka_unit_test(a_scalar_borrows_the_source_where_it_can),
        cmocka_unit_test(offsets_are_bytes_whatever_comes_before),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
