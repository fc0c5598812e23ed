#include "json_fixture.h"

#include "value/yaml_pack.h"

static YamlDocument parse(Slice text, Slice packed_key) {
    YamlDocument document;
    Error error;
    if (!yaml_node_parse_packed(text, packed_key, &arena, &document, &error))
        fail_msg("%s", error.message.data);
    arena_on_release(&arena, free, document.faults.items);
    return document;
}

static void assert_same_tree(const YamlNode *node, const YamlNode *expected) {
    assert_int_equal(node->kind, expected->kind);
    assert_int_equal(node->flags, expected->flags);
    assert_int_equal(node->start, expected->start);
    assert_int_equal(node->end, expected->end);
    assert_int_equal(node->line, expected->line);
    assert_int_equal(node->len, expected->len);
    if (node->kind == NODE_SCALAR)
        assert_true(slice_equal(yaml_node_text(node), yaml_node_text(expected)));
    for (size_t i = 0; node->kind == NODE_LIST && i < node->len; i++)
        assert_same_tree(&node->items[i], &expected->items[i]);
    for (size_t i = 0; node->kind == NODE_MAP && i < node->len; i++) {
        assert_same_tree(&node->pairs[i].key, &expected->pairs[i].key);
        assert_same_tree(&node->pairs[i].value, &expected->pairs[i].value);
    }
}

// Each item must come back as a plain parse has it, and so must a copy that is kept past the rest.
// Returns how many were packed.
static size_t assert_items_come_back(Slice text) {
    const YamlDocument plain = parse(text, (Slice){0});
    YamlDocument packed = parse(text, SLICE("tasks"));
    const YamlNode *expected = yaml_node_find(&plain.root, SLICE("tasks"));
    const YamlNode *list = yaml_node_find(&packed.root, SLICE("tasks"));
    assert_int_equal(list->len, expected->len);
    const YamlNode **kept = ARENA_ARRAY(&arena, const YamlNode *, list->len);
    size_t count = 0;
    for (size_t i = 0; i < list->len; i++) {
        Arena tree = {0};
        const YamlNode item = yaml_pack_take(&packed, &list->items[i], &tree);
        assert_same_tree(&item, &expected->items[i]);
        kept[i] = yaml_pack_keep(&packed, &item, &arena);
        arena_free(&tree);
        count += list->items[i].kind == NODE_PACKED;
    }
    for (size_t i = 0; i < list->len; i++)
        assert_same_tree(kept[i], &expected->items[i]);
    assert_int_equal(packed.faults.count, plain.faults.count);
    for (size_t i = 0; i < plain.faults.count; i++)
        assert_true(slice_equal(packed.faults.items[i].message, plain.faults.items[i].message));
    return count;
}

TEST(every_style_of_node_comes_back_with_its_place) {
    const Slice text = SLICE("tasks:\n"
                             "  - { a: 'it''s', b: \"x\\ty\", c: \"é\", d: [], e: {}, f: }\n"
                             "  - text: |\n      one\n      two\n"
                             "    folded: a\n      b\n"
                             "    tagged: !body.ok\n"
                             "    typed: !!str 1\n"
                             "    url: {{ x }}\n"
                             "  - plain\n"
                             "  - [a, { b: c }]\n"
                             "  - {}\n"
                             "after: { a: [b] }\n");
    assert_int_equal(assert_items_come_back(text), 2);
}

TEST(an_item_keeps_its_nodes_only_if_something_else_points_into_them) {
    const Slice text = SLICE("x-base: &base { a: [1, 2], b: c }\n"
                             "tasks:\n"
                             "  - { <<: *base, own: *base }\n"
                             "  - { steps: &steps [{ a: b }], again: *steps }\n"
                             "  - { steps: *steps, <<: { inline: [map] } }\n"
                             "  - &whole { name: a }\n"
                             "  - *whole\n"
                             "  - { twice: { a: 1, a: 2 } }\n"
                             "  - { last: [one] }\n");
    assert_int_equal(assert_items_come_back(text), 3);
    assert_int_equal(assert_items_come_back(SLICE("tasks: &all [{ a: b }]")), 0);
    assert_int_equal(assert_items_come_back(SLICE("&all { tasks: [{ a: b }] }")), 0);
}

TEST(long_lists_and_large_items_come_back) {
    Buffer text = {0};
    buffer_append_text(&text, "tasks:\n");
    for (int item = 0; item < 3000; item++) {
        buffer_format(&text, "- name: t%d\n  rows:\n", item);
        for (int row = 0; row < (item % 1000 == 1 ? 5000 : 2); row++)
            buffer_format(&text, "  - { n: %d }\n", row);
        buffer_format(&text, "  text: x%0*d\n", item == 7 ? 40000 : 1, 0);
    }
    assert_int_equal(assert_items_come_back(buffer_finish(&text, &arena)), 3000);
}

TEST(a_peek_gives_an_items_own_scalars) {
    const YamlDocument document = parse(SLICE("tasks: [{ steps: [a], name: b }]"), SLICE("tasks"));
    const YamlNode item = yaml_pack_peek(&document, document.root.pairs[0].value.items, &arena);
    assert_slice_equal(yaml_node_text(yaml_node_find(&item, SLICE("name"))), "b");
    assert_int_equal(yaml_node_find(&item, SLICE("steps"))->len, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_style_of_node_comes_back_with_its_place),
        cmocka_unit_test(an_item_keeps_its_nodes_only_if_something_else_points_into_them),
        cmocka_unit_test(long_lists_and_large_items_come_back),
        cmocka_unit_test(a_peek_gives_an_items_own_scalars),
    };
    return cmocka_run_group_tests(tests, NULL, free_arena);
}
