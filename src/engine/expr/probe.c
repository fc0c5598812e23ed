#include "expr/probe.h"

#include "expr/evaluator.h"

static Outcome outcome_of(Value value) {
    if (gap_is(value, GAP_ERROR))
        return OUTCOME_ERRORED;
    return value.kind == VALUE_BOOLEAN && value.boolean ? OUTCOME_HELD : OUTCOME_FAILED;
}

Probe probe_run(const Expr *expr, const Evaluation *evaluation, const atomic_bool *is_abandoned,
                Arena *keep) {
    Arena scratch = {0};
    Trace trace = {.keep = keep, .scratch = &scratch};
    Occasion occasion = {.now = evaluation->now};
    Evaluator evaluator =
        evaluator_start(expr, evaluation->scope, &occasion, evaluation->arena, &trace);
    evaluator.is_abandoned = is_abandoned;
    pattern_give_up_on(is_abandoned);
    Cursor end = evaluator_follow(&evaluator, expr->root);
    pattern_give_up_on(NULL);
    Probe probe = {.value = end.value,
                   .reshaped = expr->root->reshaped || (end.place && end.place->reshaped),
                   .explanation.outcome = outcome_of(end.value)};
    if (end.place && end.place->key.len)
        probe.key = arena_copy(keep, end.place->key);
    if (gap_exists(end.value)) {
        const char *cause = gap_cause(end.value);
        probe.cause = arena_format(keep, "%s", cause ? cause : "it has no value");
        probe.value = (Value){0};
    }
    probe.explanation.line_count = trace.lines.count;
    probe.explanation.lines = ARENA_COPY_ARRAY(keep, trace.lines.items, trace.lines.count);
    trace_free(&trace);
    arena_free(&scratch);
    return probe;
}
