#include "tui/prompt/proposal.h"

enum { LONGEST_LITERAL = 2048 };

static Proposal refuse(const char *why) {
    return (Proposal){.refusal = slice_of(why)};
}

static bool is_true(Subject *subject, Slice source, Arena *arena) {
    Value truth = subject_evaluate(subject, source, arena);
    return truth.kind == VALUE_BOOLEAN && truth.boolean;
}

static Proposal equate(Subject *subject, Slice source, bool is_operand, const Inspected *probe,
                       Arena *arena) {
    if (probe->value.kind == VALUE_DURATION || probe->value.kind == VALUE_TIME)
        return refuse("a time is never the same twice; write a comparison with < or >");
    Ingredient literal = ingredient_of(probe->value, probe->key, arena);
    if (literal.is_unchecked || literal.json.len > LONGEST_LITERAL)
        return refuse("the value is too large for one line; pick a part of it");
    Slice text = arena_format(arena, is_operand ? "%.*s == %.*s" : "(%.*s) == %.*s",
                              SLICE_ARG(source), SLICE_ARG(literal.json));
    if (!is_true(subject, text, arena))
        return refuse("the value cannot be written out, or changes each time");
    return (Proposal){.text = text, .literal = literal, .holds = true};
}

// With `it` for the one response. False where that cannot be written.
static bool write_for_element(Buffer *out, const Expr *expr, Arena *arena) {
    ExprOutline anatomy = facts_outline(expr, arena);
    Slice rest = expr_facts(expr)->source;
    for (const Read *read = anatomy.reads; read < anatomy.reads + anatomy.read_count; read++) {
        if (read->name > NAME_RESPONSE)
            continue;
        if (read->in_loop || !read->at || read->at < rest.data)
            return false;
        size_t before = (size_t)(read->at - rest.data);
        bool is_whole = read->name == NAME_RESPONSE;
        buffer_append(out, slice_take(rest, before));
        buffer_append_text(out, is_whole ? "it" : "it.");
        rest = slice_skip(rest, before + (is_whole ? strlen(name_text(NAME_RESPONSE)) : 0));
    }
    buffer_append(out, rest);
    return true;
}

static Proposal quantify(Subject *subject, Proposal one, Arena *arena) {
    Error error = {0};
    const Expr *expr = subject_compile(subject, one.text, arena, &error);
    if (!expr || !(expr_facts(expr)->names & (NAMES_OF_RESPONSE | NAME_BIT(NAME_RESPONSE))))
        return one;
    Buffer text = {0};
    bool is_written = write_for_element(&text, expr, arena);
    Slice test = buffer_finish(&text, arena);
    if (!is_written)
        return refuse("this step repeats, so write it as responses all (…)");
    Proposal all = one;
    all.text = arena_format(arena, "responses all (%.*s)", SLICE_ARG(test));
    if (!subject_compile(subject, all.text, arena, &error))
        return (Proposal){.refusal = error.message};
    all.holds = is_true(subject, all.text, arena);
    if (all.holds || !one.holds)
        return all;
    one.text = arena_format(arena, "responses any (%.*s)", SLICE_ARG(test));
    return one;
}

Proposal proposal_make(Subject *subject, const Expr *expr, const Inspected *probe, Arena *arena) {
    const ExprFacts *facts = expr_facts(expr);
    ExprOutline anatomy = facts_outline(expr, arena);
    Slice source = slice_trim(facts->source);
    Outcome outcome = probe->explanation.outcome;
    bool is_absent = probe->value.kind == VALUE_ABSENT;
    bool is_test = !anatomy.is_path && !facts->never_boolean &&
                   (is_absent || probe->value.kind == VALUE_BOOLEAN);
    if (is_absent && (!is_test || outcome == OUTCOME_ERRORED))
        return (Proposal){.refusal = probe->cause};
    Proposal proposal = is_test ? (Proposal){.text = source, .holds = outcome == OUTCOME_HELD}
                                : equate(subject, source, anatomy.is_operand, probe, arena);
    return subject->repeats && proposal.text.len ? quantify(subject, proposal, arena) : proposal;
}
