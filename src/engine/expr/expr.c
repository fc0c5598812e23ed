#include "expr/expr.h"

#include "base/table.h"
#include "expr/evaluator.h"
#include "expr/facts.h"
#include "expr/parser.h"

#include <stdalign.h>

// Enough for most assertions, a small body's tree included, to run without the heap.
enum { STACK_STORAGE = 8192 };

struct ExprCompiler {
    Arena *arena;
    SchemaLibrary *schemas;
    uint64_t schemas_digest;
    Table compiled; // by directory and source
    Table files;
    Buffer key;
};

ExprCompiler *expr_compiler_new(Arena *arena) {
    ExprCompiler *compiler = MEMORY_NEW(ExprCompiler);
    compiler->arena = arena;
    compiler->schemas = schema_library_new(arena);
    return compiler;
}

void expr_compiler_free(ExprCompiler *compiler) {
    table_free(&compiler->compiled);
    table_free(&compiler->files);
    buffer_free(&compiler->key);
    free(compiler);
}

Arena *expr_compiler_arena(const ExprCompiler *compiler) {
    return compiler->arena;
}

static const Expr *compile(ExprCompiler *compiler, Slice source, Slice directory, Error *error) {
    Parser parser = {.arena = compiler->arena,
                     .schemas = compiler->schemas,
                     .files = &compiler->files,
                     .schemas_digest = &compiler->schemas_digest,
                     .source = arena_copy(compiler->arena, source),
                     .directory = directory,
                     .error = error};
    const Node *root = parser_parse(&parser);
    if (!root)
        return NULL;
    Expr *expr = ARENA_NEW(compiler->arena, Expr);
    *expr = (Expr){root, parser.memo_count, facts_gather(root, parser.source, compiler->arena)};
    expr->facts.files_digest = parser.files_digest;
    return expr;
}

const Expr *expr_compile(ExprCompiler *compiler, Slice source, Slice directory, Error *error) {
    buffer_clear(&compiler->key);
    buffer_append(&compiler->key, directory);
    buffer_append_byte(&compiler->key, '\0');
    buffer_append(&compiler->key, source);
    Slice key = buffer_slice(&compiler->key);
    const TableSlot *known = table_find(&compiler->compiled, key);
    if (known)
        return known->constant;
    const Expr *expr = compile(compiler, source, directory, error);
    if (expr)
        table_add(&compiler->compiled, arena_copy(&compiler->compiled.arena, key))->constant = expr;
    return expr;
}

const ExprFacts *expr_facts(const Expr *expr) {
    return &expr->facts;
}

static Outcome judge(const Expr *expr, const Scope *scope, EvalState *state, Trace *trace) {
    alignas(ARENA_ALIGNMENT) char storage[STACK_STORAGE];
    Arena arena = arena_over(storage, sizeof storage);
    Evaluator evaluator = evaluator_start(expr, scope, state, &arena, trace);
    Value truth =
        absence_unless_boolean(trace, expr->root, evaluator_value(&evaluator, expr->root));
    arena_free(&arena);
    if (absence_is(truth, ABSENT_ERROR))
        return OUTCOME_ERRORED;
    if (absence_is(truth, ABSENT_NOT_APPLICABLE))
        return OUTCOME_NOT_APPLICABLE;
    return !is_absent(truth) && truth.boolean ? OUTCOME_HELD : OUTCOME_FAILED;
}

Outcome expr_test(const Expr *expr, const Evaluation *evaluation) {
    EvalState state = evaluator_state(evaluation);
    return judge(expr, evaluation->scope, &state, NULL);
}

bool expr_test_code(const Expr *expr, const Evaluation *evaluation) {
    Expr part = *expr;
    for (size_t i = 0; i < expr->facts.code_test_count; i++) {
        part.root = expr->facts.code_tests[i];
        if (expr_test(&part, evaluation) != OUTCOME_HELD)
            return false;
    }
    return true;
}

bool expr_forbids_code(const Expr *expr, const Evaluation *alone, const Evaluation *empty) {
    Expr part = *expr;
    for (size_t i = 0; i < expr->facts.code_test_count; i++) {
        part.root = expr->facts.code_tests[i];
        if (expr_test(&part, alone) != OUTCOME_HELD && expr_test(&part, empty) == OUTCOME_HELD)
            return true;
    }
    return false;
}

// Whether the chain starts by looking for some responses, and finds the only one.
static bool finds_response(const Expr *expr, const Node *last, const Evaluation *alone) {
    const Node *head = last->head, *search = head->next;
    if (head->op != OP_NAME || head->name != NAME_RESPONSES || !search ||
        (search->op != OP_WHERE && search->op != OP_ANY))
        return false;
    EvalState state = evaluator_state(alone);
    Evaluator evaluator = evaluator_start(expr, alone->scope, &state, alone->arena, NULL);
    const Value found = evaluator_value(&evaluator, search);
    return found.kind == VALUE_LIST ? found.len > 0 : found.kind == VALUE_BOOLEAN && found.boolean;
}

bool expr_seeks_code(const Expr *expr, const Evaluation *alone) {
    for (size_t i = 0; i < expr->facts.code_test_count; i++)
        if (finds_response(expr, expr->facts.code_tests[i], alone))
            return true;
    return false;
}

bool expr_test_early(const Expr *expr, const Evaluation *evaluation, Value response) {
    Element element = {.value = response};
    EvalState state = evaluator_state(evaluation);
    for (size_t i = 0; i < expr->facts.early_test_count; i++) {
        const Node *early_test = expr->facts.early_tests[i];
        Evaluator evaluator =
            evaluator_start(expr, evaluation->scope, &state, evaluation->arena, NULL);
        evaluator.element = &element;
        element.built = 0;
        Value truth = evaluator_value(&evaluator, early_test->operands[0]);
        if (truth.kind != VALUE_BOOLEAN || truth.boolean != (early_test->op == OP_ALL))
            return false;
    }
    return true;
}

static Explanation explain(const Expr *expr, const Scope *scope, EvalState *state, Arena *keep) {
    alignas(ARENA_ALIGNMENT) char storage[STACK_STORAGE];
    Arena scratch = arena_over(storage, sizeof storage);
    Trace trace = {.keep = keep, .scratch = &scratch};
    const Explanation explanation = trace_finish(&trace, judge(expr, scope, state, &trace));
    arena_free(&scratch);
    return explanation;
}

Explanation expr_explain(const Expr *expr, const Evaluation *evaluation, Arena *keep) {
    EvalState state = evaluator_state(evaluation);
    return explain(expr, evaluation->scope, &state, keep);
}

Explanation expr_judge(const Expr *expr, const Evaluation *evaluation, Arena *keep) {
    EvalState state = evaluator_state(evaluation);
    if (judge(expr, evaluation->scope, &state, NULL) == OUTCOME_HELD)
        return (Explanation){.outcome = OUTCOME_HELD};
    return explain(expr, evaluation->scope, &state, keep);
}

// A value that leaves its expression is copied or written out.
static Value evaluate_bounded(Evaluator *evaluator, const Node *root) {
    return evaluator_bound(evaluator, root, evaluator_value(evaluator, root), LIMIT_SHAPE_AND_TEXT);
}

static bool find_cause(const Expr *expr, const Evaluation *evaluation, EvalState *state,
                       Error *error) {
    Arena arena = {0}, scratch = {0};
    Trace trace = {.keep = &scratch, .scratch = &scratch};
    Evaluator evaluator = evaluator_start(expr, evaluation->scope, state, &arena, &trace);
    Value absence = absence_from(&trace, expr->root, evaluate_bounded(&evaluator, expr->root));
    error_set(error, evaluation->arena, "%s", absence_cause(absence));
    trace_free(&trace);
    arena_free(&arena);
    arena_free(&scratch);
    return false;
}

bool expr_evaluate(const Expr *expr, const Evaluation *evaluation, Value *value, Error *error) {
    EvalState state = evaluator_state(evaluation);
    if (evaluation->draws) {
        state.seed = evaluation->draws->seed;
        state.draw = ++evaluation->draws->count;
    }
    Evaluator evaluator = evaluator_start(expr, evaluation->scope, &state, evaluation->arena, NULL);
    evaluator.follows_secrets = true;
    *value = evaluate_bounded(&evaluator, expr->root);
    if (evaluation->secrets)
        secret_list_add_marked(evaluation->secrets, *value);
    // The result is the last operand, and so has a mark also if only its text shows it to be
    // secret.
    if (evaluation->highest_mark && evaluator.operands > *evaluation->highest_mark)
        *evaluation->highest_mark = evaluator.operands;
    return value->kind == VALUE_NIL || !absence_follows_from(*value) ||
           find_cause(expr, evaluation, &state, error);
}

static Outcome outcome_of(Value value) {
    if (absence_is(value, ABSENT_ERROR))
        return OUTCOME_ERRORED;
    return value.kind == VALUE_BOOLEAN && value.boolean ? OUTCOME_HELD : OUTCOME_FAILED;
}

Inspected expr_inspect(const Expr *expr, const Evaluation *evaluation,
                       const atomic_bool *is_abandoned, Arena *keep) {
    Arena scratch = {0};
    Trace trace = {.keep = keep, .scratch = &scratch};
    EvalState state = {.now = evaluation->now};
    Evaluator evaluator =
        evaluator_start(expr, evaluation->scope, &state, evaluation->arena, &trace);
    evaluator.is_abandoned = is_abandoned;
    pattern_give_up_on(is_abandoned);
    Cursor end = evaluator_follow(&evaluator, expr->root);
    pattern_give_up_on(NULL);
    Inspected inspected = {.value = end.value,
                           .reshaped = expr->root->reshaped || (end.place && end.place->reshaped),
                           .explanation = trace_finish(&trace, outcome_of(end.value))};
    if (end.place && end.place->key.len)
        inspected.key = arena_copy(keep, end.place->key);
    if (is_absent(end.value)) {
        const char *cause = absence_cause(end.value);
        inspected.cause = arena_format(keep, "%s", cause ? cause : "it has no value");
        inspected.value = (Value){0};
    }
    arena_free(&scratch);
    return inspected;
}
