#include "expr/expr.h"

#include "base/table.h"
#include "expr/evaluator.h"
#include "expr/facts.h"
#include "expr/grammar.h"
#include "expr/taint.h"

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
    const Node *root = grammar_parse(&parser);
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

static Outcome judge(const Expr *expr, const Scope *scope, Occasion *occasion, Trace *trace) {
    alignas(ARENA_ALIGNMENT) char storage[STACK_STORAGE];
    Arena arena = arena_over(storage, sizeof storage);
    Evaluator evaluator = evaluator_start(expr, scope, occasion, &arena, trace);
    Value truth = gap_unless_boolean(trace, expr->root, evaluator_value(&evaluator, expr->root));
    arena_free(&arena);
    if (gap_is(truth, GAP_ERROR))
        return OUTCOME_ERRORED;
    if (gap_is(truth, GAP_NOT_APPLICABLE))
        return OUTCOME_NOT_APPLICABLE;
    return !gap_exists(truth) && truth.boolean ? OUTCOME_HELD : OUTCOME_FAILED;
}

Outcome expr_test(const Expr *expr, const Evaluation *evaluation) {
    Occasion occasion = evaluator_occasion(evaluation);
    return judge(expr, evaluation->scope, &occasion, NULL);
}

bool expr_test_status(const Expr *expr, const Evaluation *evaluation) {
    Expr part = *expr;
    for (size_t i = 0; i < expr->facts.status_test_count; i++) {
        part.root = expr->facts.status_tests[i];
        if (expr_test(&part, evaluation) != OUTCOME_HELD)
            return false;
    }
    return true;
}

bool expr_forbids_status(const Expr *expr, const Evaluation *alone, const Evaluation *empty) {
    Expr part = *expr;
    for (size_t i = 0; i < expr->facts.status_test_count; i++) {
        part.root = expr->facts.status_tests[i];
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
    Occasion occasion = evaluator_occasion(alone);
    Evaluator evaluator = evaluator_start(expr, alone->scope, &occasion, alone->arena, NULL);
    const Value found = evaluator_value(&evaluator, search);
    return found.kind == VALUE_LIST ? found.len > 0 : found.kind == VALUE_BOOLEAN && found.boolean;
}

bool expr_seeks_status(const Expr *expr, const Evaluation *alone) {
    for (size_t i = 0; i < expr->facts.status_test_count; i++)
        if (finds_response(expr, expr->facts.status_tests[i], alone))
            return true;
    return false;
}

bool expr_sift(const Expr *expr, const Evaluation *evaluation, Value response) {
    Element element = {.value = response};
    Occasion occasion = evaluator_occasion(evaluation);
    for (size_t i = 0; i < expr->facts.sieve_count; i++) {
        const Node *sieve = expr->facts.sieves[i];
        Evaluator evaluator =
            evaluator_start(expr, evaluation->scope, &occasion, evaluation->arena, NULL);
        evaluator.element = &element;
        element.built = 0;
        Value truth = evaluator_value(&evaluator, sieve->operands[0]);
        if (truth.kind != VALUE_BOOLEAN || truth.boolean != (sieve->op == OP_ALL))
            return false;
    }
    return true;
}

static Explanation explain(const Expr *expr, const Scope *scope, Occasion *occasion, Arena *keep) {
    alignas(ARENA_ALIGNMENT) char storage[STACK_STORAGE];
    Arena scratch = arena_over(storage, sizeof storage);
    Trace trace = {.keep = keep, .scratch = &scratch};
    Explanation explanation = {.outcome = judge(expr, scope, occasion, &trace)};
    explanation.line_count = trace.lines.count;
    explanation.lines = ARENA_COPY_ARRAY(keep, trace.lines.items, trace.lines.count);
    trace_free(&trace);
    arena_free(&scratch);
    return explanation;
}

Explanation expr_explain(const Expr *expr, const Evaluation *evaluation, Arena *keep) {
    Occasion occasion = evaluator_occasion(evaluation);
    return explain(expr, evaluation->scope, &occasion, keep);
}

Explanation expr_judge(const Expr *expr, const Evaluation *evaluation, Arena *keep) {
    Occasion occasion = evaluator_occasion(evaluation);
    if (judge(expr, evaluation->scope, &occasion, NULL) == OUTCOME_HELD)
        return (Explanation){.outcome = OUTCOME_HELD};
    return explain(expr, evaluation->scope, &occasion, keep);
}

// A value that leaves its expression is copied or written out.
static Value evaluate_bounded(Evaluator *evaluator, const Node *root) {
    return evaluator_bound(evaluator, root, evaluator_value(evaluator, root),
                           EXTENT_SHAPE_AND_TEXT);
}

static bool find_cause(const Expr *expr, const Evaluation *evaluation, Occasion *occasion,
                       Error *error) {
    Arena arena = {0}, scratch = {0};
    Trace trace = {.keep = &scratch, .scratch = &scratch};
    Evaluator evaluator = evaluator_start(expr, evaluation->scope, occasion, &arena, &trace);
    Value gap = gap_from(&trace, expr->root, evaluate_bounded(&evaluator, expr->root));
    error_set(error, evaluation->arena, "%s", gap_cause(gap));
    trace_free(&trace);
    arena_free(&arena);
    arena_free(&scratch);
    return false;
}

bool expr_evaluate(const Expr *expr, const Evaluation *evaluation, Value *value, Error *error) {
    Occasion occasion = evaluator_occasion(evaluation);
    if (evaluation->draws) {
        occasion.seed = evaluation->draws->seed;
        occasion.draw = ++evaluation->draws->count;
    }
    Evaluator evaluator =
        evaluator_start(expr, evaluation->scope, &occasion, evaluation->arena, NULL);
    evaluator.follows_secrets = true;
    *value = evaluate_bounded(&evaluator, expr->root);
    taint_report(evaluation, *value);
    return value->kind == VALUE_NIL || !gap_follows_from(*value) ||
           find_cause(expr, evaluation, &occasion, error);
}
