// Reads the results that a step captures.
#include "check/check.h"
#include "expr/trace.h"
#include "secrets/secret_name.h"

static void fault_capture(StepResult *result, const Capture *capture, Slice cause) {
    result->state = STATE_ERRORED;
    result->error_line = capture->line;
    result->error = arena_format(&result->arena, "result %.*s: %.*s", SLICE_ARG(capture->name),
                                 SLICE_ARG(cause));
}

static void describe_captured(const Check *check, Value captured) {
    StepResult *result = check->result;
    Trace trace = {.keep = &result->arena, .scratch = check->evaluation.arena};
    for (const Member *it = captured.members; it < captured.members + captured.len; it++) {
        // A piece of a secret may be too short for the scrubber to be told of it.
        const Place place = {.key = it->value.secrecy || result->lost_secret ? SECRET_NAME_ALL
                                                                             : it->key};
        trace_words(&trace, "%.*s = ", SLICE_ARG(it->key));
        trace_value(&trace, it->value, &place);
        trace_end_line(&trace, NULL);
    }
    const Explanation described = trace_finish(&trace, OUTCOME_HELD);
    result->results = described.lines;
    result->result_count = described.line_count;
}

static void keep_captured(const Check *check, size_t first) {
    const Results *results = check->checker->results;
    if (!check->checker->keep.passed_values || results->members.count == first)
        return;
    const Value captured = value_object(check->evaluation.arena, results->members.items + first,
                                        results->members.count - first);
    check->result->captured = shared_value_new(captured, &check->result->arena);
    describe_captured(check, captured);
}

static SharedValue *keep_name(const Check *check, Name name) {
    const Scope *scope = check->evaluation.scope;
    Value value = check->checker->keep.passed_values
                      ? scope->lookup(scope, name, check->evaluation.arena)
                      : (Value){0};
    return value.kind == VALUE_ABSENT ? NULL : shared_value_new(value, &check->result->arena);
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
            results_add(check->checker->results, check->step->captures[i].name, values[i]);
}

static void note_expected_code(const Check *check) {
    if (check->step->details->undo)
        check->checker->results->had_expected_code = true;
}

static void withhold_results(const Check *check, const Value *values) {
    for (size_t i = 0; i < check->step->capture_count; i++)
        if (values[i].kind != VALUE_ABSENT)
            results_withhold(check->checker->results, &check->step->captures[i], values[i]);
}

// What a repeat did make still needs its clean-up. A result that picks by status is left to pick;
// one that picks by position would get the wrong response.
static void capture_from_some(const Check *check) {
    const Step *step = check->step;
    Arena *arena = check->evaluation.arena;
    const Value successes = status_select_successes(step, check->scope->responses, arena);
    const Value expected = status_select_expected(step, check->scope, successes, arena);
    if (expected.len)
        note_expected_code(check);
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
    if (check->step->capture_count == 0 && !check->step->details->undo)
        return;
    if (status_is_expected(check->step, check->scope, check->evaluation.arena)) {
        note_expected_code(check);
        add_results(check, values);
        return;
    }
    withhold_results(check, values);
    if (check->scope->responses)
        capture_from_some(check);
}

void capture_check(const Check *check) {
    size_t first = check->checker->results->members.count;
    const Value *values = read_results(check, READ_ALL);
    if (check->result->state == STATE_PASSED) {
        note_expected_code(check);
        add_results(check, values);
    } else {
        capture_after_fault(check, values);
    }
    keep_captured(check, first);
    check->result->row = keep_name(check, NAME_ROW);
    check->result->params = keep_name(check, NAME_PARAMS);
}

void capture_secrets(const Check *check) {
    withhold_results(check, read_results(check, READ_SECRETS));
}

void capture_salvage(const Check *check) {
    capture_after_fault(check, read_results(check, READ_READABLE));
}
