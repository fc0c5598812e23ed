#include "check/check.h"

#include "expr/xpath.h"

// Appends a verdict for each assertion, and returns the outcome of the first that did not hold.
static Outcome judge(const Check *check, Assertions assertions, CheckKind kind) {
    StepResult *result = check->result;
    Verdict *verdicts =
        ARENA_ARRAY(&result->arena, Verdict, result->verdict_count + assertions.count);
    for (size_t i = 0; i < result->verdict_count; i++)
        verdicts[i] = result->verdicts[i];
    result->verdicts = verdicts;

    Outcome first_fault = OUTCOME_HELD;
    for (uint32_t i = 0; i < assertions.count; i++) {
        const Expr *expr = assertions.items[i].expr;
        Explanation explanation = check->explain_held
                                      ? expr_explain(expr, &check->evaluation, &result->arena)
                                      : expr_judge(expr, &check->evaluation, &result->arena);
        verdicts[result->verdict_count++] = (Verdict){
            .kind = kind,
            .number = i + 1,
            .line = assertions.items[i].line,
            .source = arena_copy(&result->arena, expr_facts(expr)->source),
            .explanation = explanation,
        };
        if (first_fault == OUTCOME_HELD)
            first_fault = explanation.outcome;
    }
    return first_fault;
}

static void fault_capture(StepResult *result, const Capture *capture, Slice cause) {
    result->state = STATE_ERRORED;
    result->error_line = capture->line;
    result->error = arena_format(&result->arena, "result %.*s: %.*s", SLICE_ARG(capture->name),
                                 SLICE_ARG(cause));
}

static void keep_captured(const Check *check, size_t first) {
    const Results *results = check->results;
    if (check->explain_held && results->members.count > first)
        check->result->captured =
            shared_value_new(value_object(check->evaluation.arena, results->members.items + first,
                                          results->members.count - first),
                             &check->result->arena);
}

static void keep_row(const Check *check) {
    const Scope *scope = check->evaluation.scope;
    Value row =
        check->explain_held ? scope->lookup(scope, NAME_ROW, check->evaluation.arena) : (Value){0};
    if (row.kind != VALUE_ABSENT)
        check->result->row = shared_value_new(row, &check->result->arena);
}

typedef enum { CAPTURE_ALL, CAPTURE_READABLE, CAPTURE_SECRETS } CaptureScope;

// All are evaluated before any is added, so each reads the results of earlier steps only.
static void capture_results(const Check *check, CaptureScope wanted) {
    const Step *step = check->step;
    Value *values = ARENA_ARRAY(check->evaluation.arena, Value, step->capture_count);
    for (size_t i = 0; i < step->capture_count; i++) {
        const Capture *capture = &step->captures[i];
        Error error;
        if ((wanted == CAPTURE_SECRETS && capture->secrecy == SECRECY_NONE) ||
            expr_evaluate(capture->expr, &check->evaluation, &values[i], &error))
            continue;
        values[i] = (Value){0};
        if (wanted == CAPTURE_ALL && check->result->state == STATE_PASSED)
            fault_capture(check->result, capture, error.message);
    }
    for (size_t i = 0; i < step->capture_count; i++)
        if (values[i].kind != VALUE_ABSENT)
            results_add(check->results, step->captures[i].name, values[i]);
}

static Check with_cache(const Check *check, XpathCache *cache) {
    Check cached = *check;
    cached.evaluation.xpath_cache = cache;
    return cached;
}

bool check_until(const Check *check) {
    XpathCache cache = {0};
    const Check cached = with_cache(check, &cache);
    Outcome outcome = judge(&cached, check->step->until, CHECK_UNTIL);
    xpath_cache_free(&cache);
    return outcome == OUTCOME_HELD;
}

static void conclude(const Check *check) {
    Outcome outcome = judge(check, check->step->asserts, CHECK_ASSERT);
    check->result->state = state_of_outcome(outcome);
    size_t first = check->results->members.count;
    capture_results(check, CAPTURE_ALL);
    keep_captured(check, first);
    keep_row(check);
}

void check_step(const Check *check) {
    XpathCache cache = {0};
    const Check cached = with_cache(check, &cache);
    conclude(&cached);
    xpath_cache_free(&cache);
}

void check_secrets(const Check *check) {
    capture_results(check, CAPTURE_SECRETS);
}

void check_salvage(const Check *check) {
    capture_results(check, CAPTURE_READABLE);
}

// Its assertions and then its results, and NULL past the last.
static const Expr *expression_at(const Step *step, size_t index) {
    if (index < step->asserts.count)
        return step->asserts.items[index].expr;
    index -= step->asserts.count;
    return index < step->capture_count ? step->captures[index].expr : NULL;
}

bool check_can_sift(const Step *step) {
    const ExprFacts *condition = step->condition.expr ? expr_facts(step->condition.expr) : NULL;
    NameSet read_elsewhere =
        condition && condition->names & NAME_BIT(NAME_RESPONSES) ? condition->response_fields : 0;
    for (size_t i = 0; expression_at(step, i); i++) {
        const ExprFacts *facts = expr_facts(expression_at(step, i));
        read_elsewhere |= facts->response_fields & ~facts->sieved_fields;
    }
    return step->response_fields & NAMES_OF_BODY && !(read_elsewhere & NAMES_OF_BODY);
}

bool check_sift(const Step *step, const Evaluation *evaluation, const Answer *answer) {
    Value response = response_value_field(answer, NAME_RESPONSE, evaluation->arena);
    for (size_t i = 0; expression_at(step, i); i++)
        if (!expr_sift(expression_at(step, i), evaluation, response))
            return false;
    return true;
}
