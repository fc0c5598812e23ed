// What a step expects of its responses' codes, where it says so and where it does not.
#include "check/check.h"
#include "expr/trace.h"

static size_t count_responses(const StepScope *scope) {
    return scope->responses ? response_list_count(scope->responses) : 1;
}

static CallOutcome outcome_at(const StepScope *scope, size_t index) {
    return scope->responses ? response_list_outcome(scope->responses, index)
                            : scope->answer->transcript->outcome;
}

static bool is_success(const Step *step, CallOutcome outcome) {
    const CodeRule *rule = &step_kind_answers(step->kind)->success;
    return !rule->limit || (outcome.came && !code_rule_breaks(rule, outcome.code));
}

static Explanation explain(const StepScope *scope, Name name, size_t first, const CodeRule *rule,
                           Arena *arena) {
    Trace trace = {.keep = arena, .scratch = arena};
    const char *text = name_text(name);
    const Value code = scope->responses ? value_field(response_list_at(scope->responses, first),
                                                      slice_of(text), arena)
                                        : answer_field(scope->answer, name, arena);
    if (scope->responses)
        trace_words(&trace, "responses[%zu].", first);
    trace_words(&trace, "%s = ", text);
    trace_value(&trace, code, NULL);
    trace_end_line(&trace, scope->responses ? &(Place){.response = (int32_t)first} : NULL);
    size_t others = 0;
    for (size_t i = first + 1; i < count_responses(scope); i++)
        others += code_rule_breaks(rule, outcome_at(scope, i).code);
    trace_count_rest(&trace, others, "response", "responses");
    const char *quote = code.kind == VALUE_STRING ? "\"" : "";
    trace_words(&trace, "%s; if it is expected, assert %s%s == %s%.*s%s%s", rule->words,
                scope->responses ? "responses any (it." : "", text, quote,
                SLICE_ARG(value_text(code)), quote, scope->responses ? ")" : "");
    trace_end_line(&trace, NULL);
    return trace_finish(&trace, OUTCOME_FAILED);
}

void status_check(const Check *check) {
    const Step *step = check->step;
    const StepScope *scope = check->scope;
    Arena *arena = &check->result->arena;
    if (step->details->named_fields & names_with(FIELD_IS_CODE))
        return;
    const AnswerType *type = step_kind_answers(step->kind);
    // An assertion on what a refusal says shows that one is expected. A time or a count does not.
    const NameSet message = names_with(FIELD_IS_CONTENT) | names_with(FIELD_IS_HEADERS);
    const CodeRule *rule = type->tolerable.limit && step->details->asserted_fields & message
                               ? &type->tolerable
                               : &type->success;
    size_t first = 0;
    while (first < count_responses(scope) && !code_rule_breaks(rule, outcome_at(scope, first).code))
        first++;
    if (first == count_responses(scope))
        return;
    const Name name = names_first(type->names & names_with(FIELD_IS_CODE));
    check_reserve(check, 1);
    check_add(check, (Verdict){.kind = CHECK_IMPLIED,
                               .number = 1,
                               .line = step->line,
                               .source = arena_format(
                                   arena, scope->responses ? "responses all (it.%s %s)" : "%s %s",
                                   name_text(name), rule->test),
                               .explanation = explain(scope, name, first, rule, arena)});
}

static bool all_hold(Assertions assertions, const Evaluation *evaluation) {
    for (size_t i = 0; i < assertions.count; i++)
        if (!expr_test_code(assertions.items[i].expr, evaluation))
            return false;
    return true;
}

static bool assertions_hold(const Step *step, const StepScope *scope, Arena *scratch) {
    const Evaluation evaluation = {.scope = &scope->scope, .arena = scratch};
    return all_hold(step->details->until, &evaluation) && all_hold(step->asserts, &evaluation);
}

bool status_is_expected(const Step *step, const StepScope *scope, Arena *scratch) {
    if (step->details->asserted_fields & names_with(FIELD_IS_CODE))
        return assertions_hold(step, scope, scratch);
    for (size_t i = 0; i < count_responses(scope); i++)
        if (!is_success(step, outcome_at(scope, i)))
            return false;
    return true;
}

Value status_select_successes(const Step *step, const ResponseList *responses, Arena *arena) {
    Value *kept = ARENA_ARRAY(arena, Value, response_list_count(responses));
    size_t count = 0;
    for (size_t i = 0; i < response_list_count(responses); i++)
        if (is_success(step, response_list_outcome(responses, i)))
            kept[count++] = response_list_at(responses, i);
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
        if (expr_forbids_code(assertions.items[i].expr, &with, &without))
            return false;
        sought = sought || expr_seeks_code(assertions.items[i].expr, &with);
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
