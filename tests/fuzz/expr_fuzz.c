// Testing, tracing and evaluating an expression agree.
#include "scratch.h"
#include "world.h"

static void read_explanation(Explanation explanation) {
    for (size_t i = 0; i < explanation.line_count; i++) {
        const ExplanationLine *line = &explanation.lines[i];
        for (size_t j = 0; j < line->piece_count; j++) {
            fuzz_read(line->pieces[j].text);
            fuzz_read(line->pieces[j].key);
        }
    }
}

// What the value says that the outcome must be, as far as holding goes.
static bool evaluates_to_true(const Expr *expr, const Evaluation *evaluation) {
    Value value;
    Error error = {0};
    if (!expr_evaluate(expr, evaluation, &value, &error)) {
        fuzz_require_message(error.message);
        return false;
    }
    world_require_json(value, evaluation->arena);
    FUZZ_REQUIRE(value.kind != VALUE_BOOLEAN || !expr_facts(expr)->never_boolean);
    return value.kind == VALUE_BOOLEAN && value.boolean;
}

static Explanation explain(const Expr *expr, const Evaluation *evaluation, Arena *keep) {
    Outcome outcome = expr_test(expr, evaluation);
    Explanation explanation = expr_explain(expr, evaluation, keep);
    bool is_true = evaluates_to_true(expr, evaluation);
    if (world_is_repeatable(expr_facts(expr)->source)) {
        FUZZ_REQUIRE(explanation.outcome == outcome);
        FUZZ_REQUIRE(is_true == (outcome == OUTCOME_HELD));
    }
    return explanation;
}

void fuzz_one(Slice input, Arena *arena) {
    World *world = world_of_input(&input, arena);
    Error error = {0};
    Explanation explanation = {0};
    const Expr *expr = expr_compile(world->compiler, input, scratch_folder(), &error);
    if (expr)
        explanation = explain(expr, &world->evaluation, arena);
    else
        fuzz_require_message(error.message);
    world_teardown(&(void *){world});
    read_explanation(explanation);
}
