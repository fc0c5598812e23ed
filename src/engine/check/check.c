#include "check/check.h"

#include "check/status.h"
#include "expr/xpath.h"
#include "secrets/secret_value.h"

static void reserve_verdicts(StepResult *result, size_t more) {
    Verdict *verdicts = ARENA_ARRAY(&result->arena, Verdict, result->verdict_count + more);
    for (size_t i = 0; i < result->verdict_count; i++)
        verdicts[i] = result->verdicts[i];
    result->verdicts = verdicts;
}

static bool refuses_a_body(const StepScope *scope) {
    return scope->responses ? response_list_refuses_a_body(scope->responses)
                            : answer_refuses_body(scope->answer);
}

static Explanation explain(const Check *check, const Expr *expr) {
    static const Piece cut = {.text = {ANSWER_CUT_WORDS, sizeof ANSWER_CUT_WORDS - 1}};
    static const ExplanationLine line = {.pieces = &cut, .piece_count = 1, .response = -1};
    // A response that is taken whole would merely seem to lack the body.
    const ExprFacts *facts = expr_facts(expr);
    if (facts->response_fields & ~facts->named_fields & names_with(FIELD_IS_CONTENT) &&
        refuses_a_body(check->scope))
        return (Explanation){OUTCOME_ERRORED, &line, 1};
    return check->explain_held ? expr_explain(expr, &check->evaluation, &check->result->arena)
                               : expr_judge(expr, &check->evaluation, &check->result->arena);
}

// Appends a verdict for each assertion, and returns the outcome of the first that did not hold.
static Outcome judge(const Check *check, Assertions assertions, CheckKind kind) {
    StepResult *result = check->result;
    reserve_verdicts(result, assertions.count);
    Outcome first_fault = OUTCOME_HELD;
    for (uint32_t i = 0; i < assertions.count; i++) {
        const Expr *expr = assertions.items[i].expr;
        Explanation explanation = explain(check, expr);
        result->verdicts[result->verdict_count++] = (Verdict){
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

static Outcome judge_implied(const Check *check) {
    StepResult *result = check->result;
    Verdict verdict;
    if (!status_find_fault(check->step, check->scope, &verdict, &result->arena))
        return OUTCOME_HELD;
    reserve_verdicts(result, 1);
    result->verdicts[result->verdict_count++] = verdict;
    return verdict.explanation.outcome;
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

static void note_lost_secret(StepResult *result, const Capture *capture) {
    result->lost_secret = true;
    if (expr_facts(capture->expr)->response_fields & names_with(FIELD_IS_HEADERS))
        result->lost_in_headers = true;
}

typedef enum { READ_ALL, READ_READABLE, READ_SECRETS } Reading;

// A value for each capture, absent where it has none. All are read before any is added, so each
// sees the results of earlier steps only.
static Value *read_results(const Check *check, Reading wanted) {
    const Step *step = check->step;
    Value *values = ARENA_ARRAY(check->evaluation.arena, Value, step->capture_count);
    for (size_t i = 0; i < step->capture_count; i++) {
        const Capture *capture = &step->captures[i];
        Error error;
        if (wanted == READ_SECRETS && capture->secrecy == SECRECY_NONE)
            continue;
        if (expr_evaluate(capture->expr, &check->evaluation, &values[i], &error)) {
            if (capture->secrecy != SECRECY_NONE)
                values[i] = secret_value_mark(values[i], SIZE_MAX, check->evaluation.arena);
            continue;
        }
        values[i] = (Value){0};
        if (capture->secrecy == SECRECY_DECLARED)
            note_lost_secret(check->result, capture);
        if (wanted == READ_ALL && check->result->state == STATE_PASSED)
            fault_capture(check->result, capture, error.message);
    }
    return values;
}

static void add_results(const Check *check, const Value *values) {
    for (size_t i = 0; i < check->step->capture_count; i++)
        if (values[i].kind != VALUE_ABSENT)
            results_add(check->results, check->step->captures[i].name, values[i]);
}

static void withhold_results(const Check *check, const Value *values) {
    for (size_t i = 0; i < check->step->capture_count; i++)
        if (values[i].kind != VALUE_ABSENT)
            results_withhold(check->results, &check->step->captures[i], values[i]);
}

// What a repeat did make still needs its clean-up. A result that picks by status is left to pick;
// one that picks by position would get the wrong response.
static void capture_from_some(const Check *check) {
    const Step *step = check->step;
    Arena *arena = check->evaluation.arena;
    const Value successes = status_select_successes(step, check->scope->responses, arena);
    const Value expected = status_select_expected(step, check->scope, successes, arena);
    StepScope scope = *check->scope;
    Evaluation evaluation = check->evaluation;
    evaluation.scope = &scope.scope;
    Value *values = ARENA_ARRAY(arena, Value, step->capture_count);
    for (size_t i = 0; i < step->capture_count; i++) {
        const ExprFacts *facts = expr_facts(step->captures[i].expr);
        scope.selection = facts->named_fields & names_with(FIELD_IS_CODE) ? successes : expected;
        Error error;
        if (!scope.selection.len || !(facts->names & NAME_BIT(NAME_RESPONSES)) ||
            facts->position_in_responses.len ||
            !expr_evaluate(step->captures[i].expr, &evaluation, &values[i], &error))
            values[i] = (Value){0};
    }
    add_results(check, values);
}

// A response that the step did not expect may name something that it did not make.
static void capture_after_fault(const Check *check, const Value *values) {
    if (check->step->capture_count == 0)
        return;
    if (status_is_expected(check->step, check->scope, check->evaluation.arena)) {
        add_results(check, values);
        return;
    }
    withhold_results(check, values);
    if (check->scope->responses)
        capture_from_some(check);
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
    if (outcome == OUTCOME_ERRORED && refuses_a_body(check->scope))
        check->result->state = STATE_ERRORED;
    return outcome == OUTCOME_HELD;
}

static void fail_todos(const Step *step, StepResult *result) {
    static const char cure[] =
        "this step is not finished; write what this asks for, and then remove it from todo";
    static const Piece words = {PIECE_WORDS, .text = {cure, sizeof cure - 1}};
    static const ExplanationLine line = {&words, 1, .response = -1};
    if (!step->todo_count)
        return;
    reserve_verdicts(result, step->todo_count);
    for (uint32_t i = 0; i < step->todo_count; i++)
        result->verdicts[result->verdict_count++] = (Verdict){
            .kind = CHECK_TODO,
            .number = i + 1,
            .line = step->todos[i].line,
            .source = arena_copy(&result->arena, step->todos[i].text),
            .explanation = {OUTCOME_FAILED, &line, 1},
        };
    if (result->state == STATE_PASSED)
        result->state = STATE_FAILED;
}

static void conclude(const Check *check) {
    // It comes first, since such a status is the likely cause of whatever else does not hold.
    Outcome implied = judge_implied(check);
    Outcome asserted = judge(check, check->step->asserts, CHECK_ASSERT);
    check->result->state = state_of_outcome(implied == OUTCOME_HELD ? asserted : implied);
    size_t first = check->results->members.count;
    const Value *values = read_results(check, READ_ALL);
    if (check->result->state == STATE_PASSED)
        add_results(check, values);
    else
        capture_after_fault(check, values);
    keep_captured(check, first);
    keep_row(check);
    fail_todos(check->step, check->result);
}

void check_step(const Check *check) {
    XpathCache cache = {0};
    const Check cached = with_cache(check, &cache);
    conclude(&cached);
    xpath_cache_free(&cache);
}

void check_secrets(const Check *check) {
    withhold_results(check, read_results(check, READ_SECRETS));
}

void check_salvage(const Check *check) {
    capture_after_fault(check, read_results(check, READ_READABLE));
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
        read_elsewhere |= facts->response_fields & ~facts->early_fields;
    }
    return step->response_fields & names_with(FIELD_IS_CONTENT) &&
           !(read_elsewhere & names_with(FIELD_IS_CONTENT));
}

bool check_sift(const Step *step, const Evaluation *evaluation, const Answer *answer) {
    Value response = answer_field(answer, NAME_RESPONSE, evaluation->arena);
    for (size_t i = 0; expression_at(step, i); i++)
        if (!expr_test_early(expression_at(step, i), evaluation, response))
            return false;
    return true;
}
