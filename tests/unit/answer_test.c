// A kind that is not HTTP: it has a code that is good at 0, and two streams.
#include "testing.h"

#include "check/response_list.h"
#include "expr/expr.h"

static const FieldDef fields[] = {{"testCode", FIELD_IS_CODE | FIELD_IS_SMALL},
                                  {"first", FIELD_IS_CONTENT},
                                  {"second", FIELD_IS_CONTENT},
                                  {"why", 0}};

static Value field(const Answer *answer, size_t index, Arena *arena) {
    const Transcript *transcript = answer->transcript;
    if (index == 0)
        return value_integer(arena, transcript->outcome.code);
    return value_string(index == 3 ? transcript->outcome.reason
                                   : transcript->parts[index - 1].body.bytes);
}

static AnswerType type = {fields, COUNT_OF(fields), .field = field};

static void add(ResponseList *list, int code, const char *first, const char *second) {
    Transcript *transcript = transcript_new("streams");
    Arena *arena = &transcript->arena;
    transcript->outcome = (CallOutcome){true, code, .reason = arena_format(arena, "code %d", code)};
    transcript->timing.phases[PHASE_TOTAL] = (code + 1) * SECOND;
    transcript_add_part(transcript, DIRECTION_RECEIVED)->body = body_copy(slice_of(first), arena);
    transcript_add_part(transcript, DIRECTION_RECEIVED)->body = body_copy(slice_of(second), arena);
    response_list_add(list, &(Answer){&type, .transcript = transcript}, false);
    transcript_release(transcript);
}

typedef struct {
    Scope scope;
    ResponseList *list;
} ListScope;

static Value look_up(const Scope *scope, Name name, Arena *arena) {
    (void)arena;
    return name == NAME_RESPONSES ? response_list_value(((const ListScope *)scope)->list)
                                  : (Value){0};
}

// Its list keeps only what the expression reads.
static Explanation explain(const char *source, Arena *arena) {
    ExprCompiler *compiler = expr_compiler_new(arena);
    Error error;
    const Expr *expr = expr_compile(compiler, slice_of(source), SLICE(""), &error);
    expr_compiler_free(compiler);
    assert_non_null(expr);
    ListScope scope = {{.lookup = look_up},
                       response_list_new(&type, expr_facts(expr)->response_fields)};
    add(scope.list, 0, "a", "b");
    add(scope.list, 3, "c", "d");
    Explanation explanation =
        expr_explain(expr, &(Evaluation){.scope = &scope.scope, .arena = arena}, arena);
    response_list_free(scope.list);
    return explanation;
}

TEST(a_list_gives_the_fields_that_a_kind_declares_and_its_duration) {
    static const char *const sources[] = {
        "responses map (it.testCode) == [0, 3]",
        "responses map (it.first + it.second) == ['ab', 'cd']",
        "responses map (it.why) == ['code 0', 'code 3']",
        "responses map (it.duration.total) == [1s, 4s]",
        "sorted(keys(responses[0])) == ['duration', 'first', 'second', 'testCode', 'why']",
        "not has(responses[0], 'status')",
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (explain(sources[i], &arena).outcome != OUTCOME_HELD)
            fail_msg("%s", sources[i]);
    arena_free(&arena);
}

TEST(responses_are_shown_by_the_code_of_their_kind) {
    Arena arena = {0};
    const ExplanationLine *line = explain("responses count 5", &arena).lines;
    assert_true(slice_contains(line->pieces[line->piece_count - 1].text,
                               SLICE("[0 3] (2 responses, by testCode)")));
    arena_free(&arena);
}

int main(void) {
    answer_type_declare(&type);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_gives_the_fields_that_a_kind_declares_and_its_duration),
        cmocka_unit_test(responses_are_shown_by_the_code_of_their_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
