#include "testing.h"

#include "base/buffer.h"
#include "plan/edit.h"
#include "value/yaml_node.h"

#define HEAD "tasks:\n- name: t\n  steps:\n"

static Arena arena;

static Slice edited(const char *text, const char *assertion) {
    PlanEdit edit;
    Error error;
    const StepEdit wish = {SLICE("t"), 0, .expression = slice_of(assertion)};
    return edit_step(slice_of(text), &wish, &arena, &edit, &error) ? edit.bytes : error.message;
}

TEST(it_writes_as_the_step_is_written) {
    static const char *const cases[][3] = {
        {HEAD "  - assert:\n      - a # why\n\n  # next\n  - assert: [z]\n", "b == 1",
         HEAD "  - assert:\n      - a # why\n      - b == 1\n\n  # next\n  - assert: [z]\n"},
        {HEAD "  - assert:\n    - a", "b", HEAD "  - assert:\n    - a\n    - b"},
        {HEAD "  - assert: [ a ]\n", "b[0] == 'x'", HEAD "  - assert: [ a, 'b[0] == ''x''' ]\n"},
        {HEAD "  - assert: []\n", "b", HEAD "  - assert: [b]\n"},
        {HEAD "  - assert: [\n      a,\n    ]\n", "b",
         HEAD "  - assert: [\n      a,\n      b,\n    ]\n"},
        {HEAD "  - assert: a\n", "!b", HEAD "  - assert:\n      - a\n      - '!b'\n"},
        {HEAD "  - http: { url: u }\n", "b == \"x: y\"",
         HEAD "  - http: { url: u }\n    assert:\n      - 'b == \"x: y\"'\n"},
        {HEAD "  - { http: h }\n", "b", HEAD "  - { http: h, assert: [b] }\n"},
        {"{\"x\":\"\\ud83d\\ude00\",\"tasks\":[{\"name\":\"t\",\"steps\":[{\"http\":1}]}]}", "b",
         "{\"x\":\"\\ud83d\\ude00\",\"tasks\":[{\"name\":\"t\",\"steps\":[{\"http\":1, "
         "\"assert\": [\"b\"]}]}]}"},
        {HEAD "  - assert: &mine [a]\n", "b", HEAD "  - assert: &mine [a, b]\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_slice_equal(edited(cases[i][0], cases[i][1]), cases[i][2]);
    arena_free(&arena);
}

TEST(it_refuses_what_an_alias_shares) {
    static const char *const plans[] = {
        "x: &ok [a]\n" HEAD "  - assert: *ok\n",
        HEAD "  - assert: &ok [a]\n  - assert: *ok\n",
        HEAD "  - &step\n    http: h\n  - *step\n",
        "x: &base { assert: [a] }\n" HEAD "  - <<: *base\n    http: h\n",
    };
    for (size_t i = 0; i < COUNT_OF(plans); i++)
        assert_slice_equal(edited(plans[i], "b"), "this step's assertions are shared by an alias");
    arena_free(&arena);
}

TEST(utf16_stays_utf16) {
    static const char before[] = HEAD "  - assert: [a]\n", after[] = HEAD "  - assert: [a, b]\n";
    char wide[2][2 * sizeof after] = {"\xff\xfe", "\xff\xfe"};
    for (size_t i = 0; after[i]; i++) {
        wide[0][2 + 2 * i] = (char)(i < sizeof before ? before[i] : 0);
        wide[1][2 + 2 * i] = after[i];
    }
    PlanEdit edit;
    Error error;
    assert_true(edit_step((Slice){wide[0], 2 * sizeof before},
                          &(StepEdit){SLICE("t"), 0, .expression = SLICE("b")}, &arena, &edit,
                          &error));
    assert_true(slice_equal(edit.bytes, (Slice){wide[1], sizeof wide[1]}));
    assert_int_equal(edit.line, 4);
    assert_slice_equal(edit.shown, "- assert: [a, b]");
    arena_free(&arena);
}

#define PICK(seed, choices) (choices)[random_below(seed, COUNT_OF(choices))]

typedef struct {
    const char *text;
    uint32_t assertions;
} StepShape;

static const StepShape shapes[] = {
    {"- http: { url: é }\n", 0},
    {"- http:\n    body: |\n      - 日本\n      # text\n\n", 0},
    {"- <<: *base\n  name: n # é\n", 0},
    {"- { http: h, }\n", 0},
    {"- { http: h # c\n  }\n", 0},
    {"- { assert: a }\n", 1},
    {"- assert: a # c\n  name: n\n", 1},
    {"- assert:\n    a\n", 1},
    {"- assert:\n  - a\n  - *common\n  results: { r: s }\n", 2},
    {"- assert:\n      # é\n      -   \"a\"   # c\n\n  # c\n  name: n\n", 1},
    {"- assert:\n    - >\n      a\n      b\n", 1},
    {"- name: n\n  assert: [a, *common]\n", 2},
    {"- assert: [a, # c\n    b # d]\n    ]\n", 2},
    {"- assert: [\n    *common, # c\n  ]\n", 1},
    {"-\n  assert: [ ]\n", 0},
};

static void write_step(Buffer *plan, const char *shape, int indent, const char *newline) {
    for (Slice rest = slice_of(shape); rest.len;) {
        Slice line = slice_split(&rest, '\n');
        buffer_format(plan, "%*s%.*s%s", line.len ? indent : 0, "", SLICE_ARG(line), newline);
    }
}

static bool is_subsequence(Slice part, Slice whole) {
    size_t found = 0;
    for (size_t i = 0; i < whole.len && found < part.len; i++)
        found += whole.data[i] == part.data[found];
    return found == part.len;
}

static void check_random_edit(uint64_t *seed) {
    static const char *const pieces[] = {"z", " == ", "\"x: y\"", " #", "'", "[0]", ", ", "{", "!",
                                         "é", "\\",   "*",        "&",  "-", "\t",  "%",  "|"};
    static const char *const newlines[] = {"\n", "\r\n"}, *const marks[] = {"", "\xef\xbb\xbf"};
    const char *newline = PICK(seed, newlines);
    Buffer plan = {0}, assertion = {0};
    buffer_append_text(&plan, PICK(seed, marks));
    write_step(&plan, "x: [&common [c], &base { http: h }]\n" HEAD, 0, newline);
    uint32_t count = 1 + random_below(seed, 3), target = random_below(seed, count), before = 0;
    int indent = 2 + (int)random_below(seed, 3);
    for (uint32_t step = 0; step < count; step++) {
        StepShape shape = PICK(seed, shapes);
        before = step == target ? shape.assertions : before;
        write_step(&plan, shape.text, indent, newline);
    }
    for (uint32_t i = random_below(seed, 4); i < 4; i++)
        buffer_append_text(&assertion, PICK(seed, pieces));

    PlanEdit edit;
    Error error;
    const StepEdit wish = {SLICE("t"), target, .expression = buffer_slice(&assertion)};
    if (!edit_step(buffer_slice(&plan), &wish, &arena, &edit, &error))
        fail_msg("%.*s\n%.*s", SLICE_ARG(error.message), SLICE_ARG(buffer_slice(&plan)));
    assert_true(is_subsequence(buffer_slice(&plan), edit.bytes));
    assert_true(edit.bytes.len - plan.len < 2 * assertion.len + 40);
    for (size_t i = 1; i < edit.bytes.len; i++)
        assert_true(edit.bytes.data[i] != '\n' ||
                    (edit.bytes.data[i - 1] == '\r') == (*newline == '\r'));
    YamlDocument document = {0};
    assert_true(yaml_node_parse(edit.bytes, &arena, &document, &error));
    const YamlNode *task = yaml_node_find(&document.root, SLICE("tasks"))->items;
    const YamlNode *list =
        yaml_node_find(&yaml_node_find(task, SLICE("steps"))->items[target], SLICE("assert"));
    assert_int_equal(list->len, before + 1);
    assert_true(slice_equal(yaml_node_text(&list->items[before]), wish.expression));
    assert_int_equal(list->items[before].line, edit.line);
    buffer_free(&plan);
    buffer_free(&assertion);
    arena_free(&arena);
}

TEST(any_assertion_goes_into_any_step_and_only_adds_bytes) {
    uint64_t seed = 1;
    for (int i = 0; i < 3000; i++)
        check_random_edit(&seed);
}

static void expect_edit(bool is_made, const PlanEdit *edit, const char *wanted) {
    assert_true(is_made);
    assert_string_equal(arena_copy(&arena, edit->bytes).data, wanted);
}

TEST(a_task_and_a_secret_are_written_as_the_file_is) {
    static const char *const cases[][3] = {
        {"tasks:\r\n- name: a # why", "tasks:\r\n- name: a # why\r\n- name: b\r\n  x: 1",
         "env:\r\n  k: { secretRef: K }\r\ntasks:\r\n- name: a # why"},
        {"env: { a: 1 }\ntasks: [{ name: a }]\n",
         "env: { a: 1 }\ntasks: [{ name: a }, {\"name\":\"b\",\"x\":1}]\n",
         "env: { a: 1, \"k\":{\"secretRef\":\"K\"} }\ntasks: [{ name: a }]\n"},
        {"tasks:\n    - name: a\n# last\nenv:\n    a: 1\n",
         "tasks:\n    - name: a\n    - name: b\n      x: 1\n# last\nenv:\n    a: 1\n",
         "tasks:\n    - name: a\n# last\nenv:\n    a: 1\n    k: { secretRef: K }\n"},
    };
    PlanEdit edit;
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Slice text = slice_of(cases[i][0]);
        expect_edit(edit_add_task(text, SLICE("- name: b\n  x: 1\n"), &arena, &edit, &error), &edit,
                    cases[i][1]);
        expect_edit(edit_add_secret(text, SLICE("k"), SLICE("K"), &arena, &edit, &error), &edit,
                    cases[i][2]);
    }
}

TEST(a_replacement_keeps_its_neighbours_and_leaves_an_alias_alone) {
    const StepEdit change = {SLICE("t"), 0, SLICE("a == [1, 2]"), .replaced = SLICE("a == 1")};
    PlanEdit edit;
    Error error;
    expect_edit(
        edit_step(SLICE(HEAD "  - assert: [\"a == 1\", b]\n"), &change, &arena, &edit, &error),
        &edit, HEAD "  - assert: ['a == [1, 2]', b]\n");
    assert_false(edit_step(SLICE(HEAD "  - assert: &s [a == 1]\n  - assert: *s\n"), &change, &arena,
                           &edit, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_writes_as_the_step_is_written),
        cmocka_unit_test(it_refuses_what_an_alias_shares),
        cmocka_unit_test(utf16_stays_utf16),
        cmocka_unit_test(a_task_and_a_secret_are_written_as_the_file_is),
        cmocka_unit_test(a_replacement_keeps_its_neighbours_and_leaves_an_alias_alone),
        cmocka_unit_test(any_assertion_goes_into_any_step_and_only_adds_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
