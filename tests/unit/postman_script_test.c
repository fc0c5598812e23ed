#include "testing.h"

#include "base/buffer.h"
#include "import/postman/script.h"

#include <stdlib.h>

enum { ROUNDS = 3000, MAX_PIECES = 12 };

static void write_random_code(Buffer *out, uint64_t *seed) {
    static const char *const pieces[] = {"pm.response.to.be.ok",
                                         "pm.expect(a)",
                                         ".to.eql(1)",
                                         "var a = pm.response.json()",
                                         "pm.globals.set('b', a.b)",
                                         "pm.test('t', () => {",
                                         "})",
                                         "if (a)",
                                         "else",
                                         "return",
                                         "a",
                                         "`${a}`",
                                         "/a/",
                                         "[1]",
                                         "{a: 1}",
                                         "()",
                                         ".",
                                         ",",
                                         "!",
                                         "+",
                                         "=",
                                         ";",
                                         "\n",
                                         "\n",
                                         " ",
                                         "'"};
    for (size_t count = random_below(seed, MAX_PIECES); count; count--)
        buffer_append_text(out, pieces[random_below(seed, COUNT_OF(pieces))]);
}

static size_t count_lines(Slice source, LineKind kind) {
    ImportPlan plan = {0};
    Store store = {.plan = &plan, .task = import_plan_add_task(&plan, SLICE("a"))};
    store.step = import_plan_add_step(&plan, store.task);
    store_enter(&store, (Value){0});
    ScriptLines lines = {0};
    script_translate(source, SCRIPT_AFTER_RESPONSE, &store, &plan.arena, &lines);
    size_t count = 0;
    for (size_t i = 0; i < lines.count; i++)
        count += lines.items[i].kind == kind;
    VECTOR_FREE(&lines);
    store_free(&store);
    import_plan_free(&plan);
    return count;
}

TEST(a_call_that_is_not_known_is_quoted_among_any_code) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        Buffer code = {0};
        write_random_code(&code, &seed);
        buffer_append_text(&code, "\n;unknown();\n");
        write_random_code(&code, &seed);
        assert_true(count_lines(buffer_slice(&code), LINE_UNTRANSLATED) > 0);
        buffer_free(&code);
    }
}

TEST(no_code_is_translated_under_an_unknown_condition) {
    uint64_t seed = 2;
    size_t translated_alone = 0;
    for (int round = 0; round < ROUNDS; round++) {
        Buffer code = {0};
        write_random_code(&code, &seed);
        translated_alone += count_lines(buffer_slice(&code), LINE_ASSERTION);
        Arena arena = {0};
        Slice guarded = arena_format(&arena, "if (b) {\n%.*s\n}", SLICE_ARG(buffer_slice(&code)));
        assert_int_equal(count_lines(guarded, LINE_ASSERTION) + count_lines(guarded, LINE_RESULT),
                         0);
        arena_free(&arena);
        buffer_free(&code);
    }
    assert_true(translated_alone > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_is_not_known_is_quoted_among_any_code),
        cmocka_unit_test(no_code_is_translated_under_an_unknown_condition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
