#include "check/check.h"

#include "expr/xpath.h"

void check_reserve(const Check *check, size_t count) {
    StepResult *result = check->result;
    Verdict *verdicts = ARENA_ARRAY(&result->arena, Verdict, result->verdict_count + count);
    for (size_t i = 0; i < result->verdict_count; i++)
        verdicts[i] = result->verdicts[i];
    result->verdicts = verdicts;
}

void check_add(const Check *check, Verdict verdict) {
    StepResult *result = check->result;
    result->verdicts[result->verdict_count++] = verdict;
    if (result->state == STATE_PASSED)
        result->state = state_of_outcome(verdict.explanation.outcome);
}

static bool refuses_a_body(const StepScope *scope) {
    return scope->responses ? response_list_refuses_a_body(scope->responses)
                            : answer_refuses_body(scope->answer);
}

static Explanation explain_cut(const Check *check) {
    Arena *arena = &check->result->arena;
    const Piece words = {.text = answer_cut_words(check->step->details->max_body, arena)};
    const ExplanationLine line = {ARENA_COPY_ARRAY(arena, &words, 1), 1, .response = -1};
    return (Explanation){OUTCOME_ERRORED, ARENA_COPY_ARRAY(arena, &line, 1), 1};
}

static Explanation explain(const Check *check, const Expr *expr) {
    // A response that is taken whole would merely seem to lack the body.
    const ExprFacts *facts = expr_facts(expr);
    if (facts->response_fields & ~facts->named_fields & names_with(FIELD_IS_CONTENT) &&
        refuses_a_body(check->scope))
        return explain_cut(check);
    return check->checker->keep.passed_values
               ? expr_explain(expr, &check->evaluation, &check->result->arena)
               : expr_judge(expr, &check->evaluation, &check->result->arena);
}

// Appends a verdict for each assertion, and returns the outcome of the first that did not hold.
static Outcome judge(const Check *check, Assertions assertions, CheckKind kind) {
    StepResult *result = check->result;
    check_reserve(check, assertions.count);
    Outcome first_fault = OUTCOME_HELD;
    for (uint32_t i = 0; i < assertions.count; i++) {
        const Expr *expr = assertions.items[i].expr;
        Explanation explanation = explain(check, expr);
        check_add(check, (Verdict){
                             .kind = kind,
                             .number = i + 1,
                             .line = assertions.items[i].line,
                             .source = arena_copy(&result->arena, expr_facts(expr)->source),
                             .explanation = explanation,
                         });
        if (first_fault == OUTCOME_HELD)
            first_fault = explanation.outcome;
    }
    return first_fault;
}

static void assert_check(const Check *check) {
    judge(check, check->step->asserts, CHECK_ASSERT);
}

static void validity_check(const Check *check) {
    const Assertion valid_for = check->step->details->valid_for;
    StepResult *result = check->result;
    if (!valid_for.expr || result->state != STATE_PASSED)
        return;
    Value time;
    Error error;
    if (!expr_evaluate(valid_for.expr, &check->evaluation, &time, &error))
        result->error = arena_format(&result->arena, "validFor: %.*s", SLICE_ARG(error.message));
    else if (time.kind != VALUE_DURATION)
        result->error = arena_format(
            &result->arena,
            "validFor: must yield a duration, as body.expires_in * 1s does, but its type is %s",
            value_kind_name(time.kind));
    else if (time.duration <= 0)
        result->error = SLICE("validFor: must be more than zero, or the login has expired already");
    else
        result->valid_for = time.duration;
    if (result->valid_for)
        return;
    result->state = STATE_ERRORED;
    result->error_line = valid_for.line;
}

static void todo_check(const Check *check) {
    static const char cure[] =
        "this step is not finished; write what this asks for, and then remove it from todo";
    static const Piece words = {PIECE_WORDS, .text = {cure, sizeof cure - 1}};
    static const ExplanationLine line = {&words, 1, .response = -1};
    const Step *step = check->step;
    if (step->details->todo_count)
        check_reserve(check, step->details->todo_count);
    for (uint32_t i = 0; i < step->details->todo_count; i++)
        check_add(check, (Verdict){CHECK_TODO,
                                   i + 1,
                                   step->details->todos[i].line,
                                   arena_copy(&check->result->arena, step->details->todos[i].text),
                                   {OUTCOME_FAILED, &line, 1}});
}

typedef enum {
    WHEN_JUDGED, // the step has the answers that it waited for
    WHEN_ENDED,  // however it ended. It has no scope and may hold the lock, so it must be quick.
} When;

// In the order of their verdicts. A bad code is the likely cause of whatever else does not hold.
static const struct {
    void (*run)(const Check *check);
    When when;
} checks[] = {
    {status_check, WHEN_JUDGED},   {assert_check, WHEN_JUDGED},  {snapshot_check, WHEN_JUDGED},
    {validity_check, WHEN_JUDGED}, {capture_check, WHEN_JUDGED}, {todo_check, WHEN_JUDGED},
    {contract_check, WHEN_ENDED},
};

static void run_checks(const Check *check, When when) {
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (checks[i].when == when)
            checks[i].run(check);
}

static Check check_of(const Checker *checker, const StepScope *scope, Arena *scratch,
                      StepResult *result) {
    return (Check){
        checker, checker->step, scope, {.scope = &scope->scope, .arena = scratch}, result};
}

// Fails a poll by the first of its `failIf` that holds, and returns whether one did.
static bool gives_up(const Check *check) {
    const Assertions conditions = check->step->details->fail_if;
    Arena *arena = &check->result->arena;
    for (uint32_t i = 0; i < conditions.count; i++) {
        const Expr *expr = conditions.items[i].expr;
        if (expr_test(expr, &check->evaluation) != OUTCOME_HELD)
            continue;
        Explanation explanation = expr_explain(expr, &check->evaluation, arena);
        explanation.outcome = OUTCOME_FAILED;
        check->result->state = STATE_FAILED;
        check_reserve(check, 1);
        check_add(check, (Verdict){CHECK_FAIL_IF, i + 1, conditions.items[i].line,
                                   arena_copy(arena, expr_facts(expr)->source), explanation});
        capture_salvage(check);
        return true;
    }
    return false;
}

// False, with the state left as it is, for a poll whose `until` does not hold yet.
static bool judge_step(Check check) {
    XpathCache cache = {0};
    check.evaluation.xpath_cache = &cache;
    const Assertions until = check.step->details->until;
    const Outcome outcome = until.count ? judge(&check, until, CHECK_UNTIL) : OUTCOME_HELD;
    if (outcome == OUTCOME_HELD) {
        check.result->state = STATE_PASSED;
        run_checks(&check, WHEN_JUDGED);
    } else if (outcome == OUTCOME_ERRORED && refuses_a_body(check.scope)) {
        check.result->state = STATE_ERRORED;
    }
    xpath_cache_free(&cache);
    return outcome == OUTCOME_HELD;
}

// Its assertions, its results and then its `while`, and NULL past the last.
static const Expr *expression_at(const Step *step, size_t index) {
    if (index < step->asserts.count)
        return step->asserts.items[index].expr;
    index -= step->asserts.count;
    if (index < step->capture_count)
        return step->captures[index].expr;
    return index == step->capture_count ? step->details->condition.expr : NULL;
}

static bool can_test_early(const Step *step) {
    NameSet read_elsewhere = 0;
    for (size_t i = 0; expression_at(step, i); i++) {
        const ExprFacts *facts = expr_facts(expression_at(step, i));
        if (facts->names & NAME_BIT(NAME_RESPONSES))
            read_elsewhere |= facts->response_fields & ~facts->early_fields;
    }
    return step->details->response_fields & names_with(FIELD_IS_CONTENT) &&
           !(read_elsewhere & names_with(FIELD_IS_CONTENT));
}

static bool test_early(const Checker *checker, const Answer *answer, Arena *scratch) {
    const Evaluation evaluation = {.scope = &checker->scope.scope, .arena = scratch};
    Value response = answer_field(answer, NAME_RESPONSE, scratch);
    for (size_t i = 0; expression_at(checker->step, i); i++)
        if (!expr_test_early(expression_at(checker->step, i), &evaluation, response))
            return false;
    return true;
}

static bool reads_phases(const Step *step) {
    bool reads = false;
    for (size_t i = 0; expression_at(step, i); i++)
        reads |= expr_facts(expression_at(step, i))->reads_phases;
    return reads;
}

Checker checker_start(StepScope scope, uint32_t index, Results *results, Keep keep) {
    const Step *step = &scope.plan->tasks[scope.task].steps[index];
    Checker checker = {step,    index, scope,
                       results, keep,  .contract = contract_of_step(scope.plan, scope.task, step)};
    if (step_mode_repeats(step->mode)) {
        const AnswerType *type = step_kind_answers(step->kind);
        const NameSet fields = step->details->response_fields;
        checker.responses = step->details->load
                                ? response_list_new_packed(type, fields, reads_phases(step))
                                : response_list_new(type, fields);
        checker.tests_early = can_test_early(step);
    }
    checker.needs_tree =
        checker.contract || ((!checker.responses || checker.tests_early) &&
                             step->details->response_fields & names_with(FIELD_IS_JSON));
    return checker;
}

CheckedCall checker_examine(const Checker *checker, Answer *answer, Slice error, Arena *scratch) {
    CheckedCall call = {0};
    if (checker->contract)
        call.visits = visits_of_call(checker->contract, answer, scratch);
    if (checker->needs_tree)
        answer_build_body(answer, checker->step->details->response_fields, scratch);
    if (checker->responses) {
        // A load must know at once which calls are worth showing.
        call.fails_test = (checker->tests_early || checker->step->details->load) &&
                          !test_early(checker, answer, scratch);
        call.is_tested = checker->tests_early && !call.fails_test;
        return call;
    }
    StepScope scope = checker->scope;
    scope.answer = answer;
    call.result = step_result_new(checker->index);
    const Check check = check_of(checker, &scope, scratch, call.result);
    if (!error.len && (gives_up(&check) || judge_step(check)))
        return call;
    if (checker->step->mode == STEP_POLL) {
        capture_secrets(&check);
    } else {
        capture_salvage(&check);
        call.result->state =
            answer->transcript->failure.kind == FAILURE_UNMET ? STATE_FAILED : STATE_ERRORED;
        call.result->error = arena_copy(&call.result->arena, error);
    }
    return call;
}

void checker_add(Checker *checker, const Answer *answer, CheckedCall *call) {
    checker->cut_bodies += answer_is_cut(answer);
    if (checker->responses) {
        response_list_add(checker->responses, answer, call->is_tested);
        visits_add(&checker->visits, &call->visits, checker->step->mode);
    }
}

static void count_statuses(const ResponseList *responses, StepResult *result) {
    VECTOR(StatusCount) counts = {0};
    for (size_t i = 0; i < response_list_count(responses); i++) {
        const uint32_t status = response_list_status(responses, i);
        size_t at = 0;
        while (at < counts.count && counts.items[at].status < status)
            at++;
        if (at == counts.count || counts.items[at].status != status) {
            VECTOR_PUSH(&counts, (StatusCount){0});
            memmove(&counts.items[at + 1], &counts.items[at],
                    (counts.count - 1 - at) * sizeof *counts.items);
            counts.items[at] = (StatusCount){status, 0};
        }
        counts.items[at].count++;
    }
    result->figures->statuses = ARENA_COPY_ARRAY(&result->arena, counts.items, counts.count);
    result->figures->status_count = counts.count;
    VECTOR_FREE(&counts);
}

static void list_statuses(const ResponseList *responses, StepResult *result) {
    result->status_count = response_list_count(responses);
    uint16_t *codes = ARENA_ARRAY(&result->arena, uint16_t, result->status_count);
    for (size_t i = 0; i < result->status_count; i++)
        codes[i] = response_list_status(responses, i);
    result->statuses = codes;
}

void checker_judge_repeat(const Checker *checker, const Value *items, size_t count,
                          StepResult *result) {
    Arena scratch = {0};
    StepScope scope = checker->scope;
    scope.responses = checker->responses;
    const Check check = check_of(checker, &scope, &scratch, result);
    if (result->state == STATE_WAITING)
        judge_step(check);
    else if (response_list_count(checker->responses))
        capture_salvage(&check);
    arena_free(&scratch);
    // After the assertions, so that these reuse their memory.
    if (response_list_count(checker->responses)) {
        result->figures = ARENA_NEW(&result->arena, Figures);
        *result->figures = response_list_figures(checker->responses);
        (checker->step->details->load ? count_statuses : list_statuses)(checker->responses, result);
    }
    if (items && checker->keep.passed_values)
        result->items = shared_value_new(value_list(items, count), &result->arena);
}

void checker_give_up(const Checker *checker, const Answer *last, StepResult *result) {
    Arena scratch = {0};
    StepScope scope = checker->scope;
    scope.answer = last;
    const Check check = check_of(checker, &scope, &scratch, result);
    capture_salvage(&check);
    result->state = STATE_FAILED;
    arena_free(&scratch);
}

void checker_finish(Checker *checker, CheckedCall *call, Transcript *const *sent, size_t count,
                    StepResult *result) {
    result->mode = checker->step->mode;
    result->cut_bodies = checker->cut_bodies;
    result->body_cap = (uint32_t)checker->step->details->max_body;
    // Of a poll's calls, only this one answers to the contract.
    if (call && !checker->responses)
        visits_add(&checker->visits, &call->visits, result->mode);
    run_checks(&(Check){checker, checker->step, .result = result}, WHEN_ENDED);
    if (count && sent[count - 1]->role == ROLE_FINAL) {
        result->shown_call = sent[0]->call;
        if (result->state != STATE_PASSED || checker->keep.passed_calls)
            step_result_show(result, sent, count);
    }
    visits_free(&checker->visits);
    response_list_free(checker->responses);
}

bool control_evaluate(const Expr *expr, ValueKind kind, const Evaluation *evaluation, Value *value,
                      Error *error) {
    if (!expr_evaluate(expr, evaluation, value, error))
        return false;
    return value->kind == kind ||
           error_set(error, evaluation->arena, "`%.*s` must yield %s, but its type is %s",
                     SLICE_ARG(slice_trim(expr_facts(expr)->source)),
                     kind == VALUE_LIST ? "a list" : "true or false", value_kind_name(value->kind));
}

StepResult *control_fault(uint32_t step, const char *key, uint32_t line, Slice cause) {
    StepResult *result = step_result_new(step);
    result->state = STATE_ERRORED;
    result->error = arena_format(&result->arena, "%s: %.*s", key, SLICE_ARG(cause));
    result->error_line = line;
    return result;
}
