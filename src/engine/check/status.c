#include "check/status.h"

#include "expr/trace.h"

enum { FIRST_CLIENT_ERROR = 400, FIRST_SERVER_ERROR = 500 };

static size_t count_responses(const StepScope *scope) {
    return scope->responses ? response_list_value(scope->responses).len : 1;
}

static int status_at(const StepScope *scope, size_t index) {
    return scope->responses ? response_list_status(scope->responses, index)
                            : scope->answer->transcript->outcome.code;
}

static bool is_success(int status) {
    return status != 0 && status < FIRST_CLIENT_ERROR;
}

static void trace_status(Trace *trace, const StepScope *scope, size_t index) {
    if (scope->responses)
        trace_words(trace, "responses[%zu].", index);
    trace_words(trace, "status = ");
    trace_value(trace, value_integer(trace->scratch, status_at(scope, index)), NULL);
    trace_end_line(trace, scope->responses ? &(Place){.response = (int32_t)index} : NULL);
}

static Explanation explain(const StepScope *scope, size_t first, int limit, Arena *arena) {
    Trace trace = {.keep = arena, .scratch = arena};
    trace_status(&trace, scope, first);
    size_t others = 0;
    for (size_t i = first + 1; i < count_responses(scope); i++)
        others += status_at(scope, i) >= limit;
    trace_count_rest(&trace, others, "response", "responses");
    trace_words(&trace, limit == FIRST_CLIENT_ERROR
                            ? "a step with no assert fails on a 4xx or a 5xx"
                            : "a step that never reads status fails on a 5xx");
    trace_words(&trace, "; if it is expected, assert %s == %d%s",
                scope->responses ? "responses any (it.status" : "status", status_at(scope, first),
                scope->responses ? ")" : "");
    trace_end_line(&trace, NULL);
    Explanation explanation = {OUTCOME_FAILED,
                               ARENA_COPY_ARRAY(arena, trace.lines.items, trace.lines.count),
                               trace.lines.count};
    trace_free(&trace);
    return explanation;
}

bool status_find_fault(const Step *step, const StepScope *scope, Verdict *verdict, Arena *arena) {
    if (step->named_fields & NAME_BIT(NAME_STATUS))
        return false;
    const int limit =
        step->asserts.count + step->until.count ? FIRST_SERVER_ERROR : FIRST_CLIENT_ERROR;
    size_t first = 0;
    while (first < count_responses(scope) && status_at(scope, first) < limit)
        first++;
    if (first == count_responses(scope))
        return false;
    *verdict = (Verdict){
        .kind = CHECK_IMPLIED,
        .number = 1,
        .line = step->line,
        .source = arena_format(
            arena, scope->responses ? "responses all (it.status < %d)" : "status < %d", limit),
        .explanation = explain(scope, first, limit, arena)};
    return true;
}

static bool all_hold(Assertions assertions, const Evaluation *evaluation) {
    for (size_t i = 0; i < assertions.count; i++)
        if (!expr_test_status(assertions.items[i].expr, evaluation))
            return false;
    return true;
}

static bool assertions_hold(const Step *step, const StepScope *scope, Arena *scratch) {
    const Evaluation evaluation = {.scope = &scope->scope, .arena = scratch};
    return all_hold(step->until, &evaluation) && all_hold(step->asserts, &evaluation);
}

bool status_is_expected(const Step *step, const StepScope *scope, Arena *scratch) {
    if (step->asserted_fields & NAME_BIT(NAME_STATUS))
        return assertions_hold(step, scope, scratch);
    for (size_t i = 0; i < count_responses(scope); i++)
        if (!is_success(status_at(scope, i)))
            return false;
    return true;
}

Value status_select_successes(const ResponseList *responses, Arena *arena) {
    const Value all = response_list_value(responses);
    Value *kept = ARENA_ARRAY(arena, Value, all.len);
    size_t count = 0;
    for (size_t i = 0; i < all.len; i++)
        if (is_success(response_list_status(responses, i)))
            kept[count++] = all.items[i];
    return value_list(kept, count);
}

// One response cannot meet `responses where (it.status == 201) count 3`, but it counts towards it.
static bool is_sought(Assertions assertions, const StepScope *alone, Arena *scratch) {
    StepScope empty = *alone;
    empty.selection = value_list(NULL, 0);
    const Evaluation with = {.scope = &alone->scope, .arena = scratch};
    const Evaluation without = {.scope = &empty.scope, .arena = scratch};
    bool sought = false;
    for (size_t i = 0; i < assertions.count; i++) {
        if (expr_forbids_status(assertions.items[i].expr, &with, &without))
            return false;
        sought = sought || expr_seeks_status(assertions.items[i].expr, &with);
    }
    return sought;
}

Value status_select_expected(const Step *step, const StepScope *scope, Value successes,
                             Arena *arena) {
    Value *kept = ARENA_ARRAY(arena, Value, successes.len);
    size_t count = 0;
    StepScope alone = *scope;
    for (size_t i = 0; i < successes.len; i++) {
        alone.selection = value_list(&successes.items[i], 1);
        if (assertions_hold(step, &alone, arena) || is_sought(step->asserts, &alone, arena))
            kept[count++] = successes.items[i];
    }
    return value_list(kept, count);
}
