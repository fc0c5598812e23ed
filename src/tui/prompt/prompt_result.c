#include "tui/prompt/prompt_result.h"

#include "base/text.h"
#include "expr/function.h"
#include "expr/trace.h"
#include "value/json.h"

enum { MOST_CHECKED_BYTES = 128 << 10, BYTES_PER_VALUE = 4 };

static void weigh(Value value, InputValue *input, size_t *weight) {
    bool is_list = value.kind == VALUE_LIST, has_parts = is_list || value.kind == VALUE_OBJECT;
    *weight += BYTES_PER_VALUE + (has_parts || value.kind == VALUE_TIME ? 0 : value.len);
    input->is_credential |= value.flags & VALUE_CREDENTIAL;
    input->is_unchecked |= value.kind == VALUE_LAZY || *weight > MOST_CHECKED_BYTES;
    for (uint32_t i = 0; has_parts && i < value.len && !input->is_unchecked; i++) {
        *weight += is_list ? 0 : value.members[i].key.len;
        weigh(is_list ? value.items[i] : value.members[i].value, input, weight);
    }
}

// These two borrow nothing but the arena.
static InputValue input_value_of(Value value, Slice key, Arena *arena) {
    InputValue input = {.key = key.len ? arena_copy(arena, key) : key, .json = SLICE("")};
    size_t weight = 0;
    weigh(value, &input, &weight);
    if (input.is_unchecked)
        return input;
    if (value.kind == VALUE_BYTES)
        value.kind = VALUE_STRING;
    if (value_has_text(value))
        input.text = arena_copy(arena, value_text(value));
    Buffer json = {0};
    json_write(&json, value);
    input.json = buffer_finish(&json, arena);
    return input;
}

static InputValue read_input(PromptScope *scope, Slice source, Arena *arena) {
    Error error = {0};
    const Expr *expr = prompt_scope_compile(scope, source, arena, &error);
    if (!expr)
        return (InputValue){.json = SLICE(""), .is_unchecked = true};
    Inspected probe = prompt_scope_probe(scope, expr, arena);
    return input_value_of(probe.value, probe.key, arena);
}

static InputValues input_values_gather(PromptScope *scope, const ExprOutline *anatomy,
                                       Arena *arena) {
    InputValue *items = ARENA_ARRAY(arena, InputValue, anatomy->read_count);
    for (size_t i = 0; i < anatomy->read_count; i++)
        items[i] = read_input(scope, anatomy->reads[i].source, arena);
    return (InputValues){items, anatomy->read_count};
}

static bool input_value_may_be_secret(const InputValue *input, Scrubber *scrubber) {
    if (input->is_credential || input->is_unchecked)
        return true;
    Buffer scrubbed = {0};
    scrubber_write_value(scrubber, &scrubbed, input->key, input->json);
    bool differs = !slice_equal(buffer_slice(&scrubbed), input->json);
    buffer_free(&scrubbed);
    return differs;
}

// With `only_scalars`, lists and objects do not count.
static bool input_values_may_be_secret(InputValues inputs, bool only_scalars, Scrubber *scrubber) {
    for (const InputValue *it = inputs.items; it < inputs.items + inputs.count; it++)
        if ((it->text.len || !only_scalars) && input_value_may_be_secret(it, scrubber))
            return true;
    return false;
}

enum { LONGEST_LITERAL = 2048 };

static Proposal no_proposal(const char *why) {
    return (Proposal){.refusal = slice_of(why)};
}

static bool is_true(PromptScope *scope, Slice source, Arena *arena) {
    Value truth = prompt_scope_evaluate(scope, source, arena);
    return truth.kind == VALUE_BOOLEAN && truth.boolean;
}

static Proposal equate(PromptScope *scope, Slice source, bool is_operand, const Inspected *probe,
                       Arena *arena) {
    if (probe->value.kind == VALUE_DURATION || probe->value.kind == VALUE_TIME)
        return no_proposal("a time is never the same twice; write a comparison with < or >");
    InputValue literal = input_value_of(probe->value, probe->key, arena);
    if (literal.is_unchecked || literal.json.len > LONGEST_LITERAL)
        return no_proposal("the value is too large for one line; pick a part of it");
    Slice text = arena_format(arena, is_operand ? "%.*s == %.*s" : "(%.*s) == %.*s",
                              SLICE_ARG(source), SLICE_ARG(literal.json));
    if (!is_true(scope, text, arena))
        return no_proposal("the value cannot be written out, or changes each time");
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

static Proposal quantify(PromptScope *scope, Proposal one, Arena *arena) {
    Error error = {0};
    const Expr *expr = prompt_scope_compile(scope, one.text, arena, &error);
    if (!expr || !(expr_facts(expr)->names & (NAMES_OF_RESPONSE | NAME_BIT(NAME_RESPONSE))))
        return one;
    Buffer text = {0};
    bool is_written = write_for_element(&text, expr, arena);
    Slice test = buffer_finish(&text, arena);
    if (!is_written)
        return no_proposal("this step repeats, so write it as responses all (…)");
    Proposal all = one;
    all.text = arena_format(arena, "responses all (%.*s)", SLICE_ARG(test));
    if (!prompt_scope_compile(scope, all.text, arena, &error))
        return (Proposal){.refusal = error.message};
    all.holds = is_true(scope, all.text, arena);
    if (all.holds || !one.holds)
        return all;
    one.text = arena_format(arena, "responses any (%.*s)", SLICE_ARG(test));
    return one;
}

// It lives in the arena.
static Proposal proposal_make(PromptScope *scope, const Expr *expr, const Inspected *probe,
                              Arena *arena) {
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
                                : equate(scope, source, anatomy.is_operand, probe, arena);
    return scope->repeats && proposal.text.len ? quantify(scope, proposal, arena) : proposal;
}

enum { LONGEST_KEY = 200 };

static Piece piece_of(Value value, Slice key, Arena *arena) {
    Buffer text = {0};
    bool is_data = preview_write(&text, value, false, arena);
    return (Piece){is_data ? PIECE_VALUE : PIECE_WORDS, buffer_finish(&text, arena),
                   preview_key(value, key)};
}

static BodyPane *tree_of(Value whole, Slice key, Question question, bool is_path, Arena *arena) {
    Slice title =
        arena_format(arena, " = %s with %u %s%s", absence_kind_words(whole), whole.len,
                     whole.kind == VALUE_LIST ? "element" : "key", whole.len == 1 ? "" : "s");
    Slice path =
        arena_format(arena, is_path ? "%.*s" : "(%.*s)", SLICE_ARG(slice_trim(question.source)));
    return body_pane_new_for_value(question.scene, (ShownValue){whole, key, title, path});
}

static void describe(PromptResult *result, const Inspected *probe, Question question,
                     bool is_path) {
    Value value = value_force(probe->value, &result->arena);
    result->kind = value.kind;
    result->is_true = probe->explanation.outcome == OUTCOME_HELD;
    result->fault.message = probe->cause;
    if ((value.kind == VALUE_LIST || value.kind == VALUE_OBJECT) && value.len)
        result->tree = tree_of(value, probe->key, question, is_path, &result->arena);
    else if (value.kind != VALUE_ABSENT)
        result->value = piece_of(value, probe->key, &result->arena);
    if (value.kind == VALUE_BOOLEAN) {
        result->lines = probe->explanation.lines;
        result->line_count = probe->explanation.line_count;
    }
}

static bool reads_marker(const PromptScope *scope, InputValues inputs) {
    for (const InputValue *it = inputs.items; it < inputs.items + inputs.count; it++)
        if (it->is_unchecked ? scope->is_altered
                             : slice_contains(it->json, SLICE("«secret")) ||
                                   slice_contains(it->json, SLICE("«file")))
            return true;
    return false;
}

static void evaluate(PromptResult *result, PromptScope *scope, const Expr *expr,
                     Question question) {
    Arena *arena = &result->arena;
    Inspected probe = prompt_scope_probe(scope, expr, arena);
    ExprOutline anatomy = facts_outline(expr, arena);
    describe(result, &probe, question, anatomy.is_path);
    result->is_derived = anatomy.loses_keys || (probe.reshaped && result->kind != VALUE_BOOLEAN);
    result->hides_strings =
        scope->hides_strings && expr_facts(expr)->response_fields & names_with(FIELD_IS_CONTENT);
    result->spells_reshaped = anatomy.spells_reshaped;
    if (result->is_derived || question.proposes || scope->is_log)
        result->inputs = input_values_gather(scope, &anatomy, arena);
    if (scope->is_log && !anatomy.is_path && reads_marker(scope, result->inputs))
        result->caveat = "The log has a «marker» in what this reads, so the run saw other text";
    if (question.proposes)
        result->proposal = proposal_make(scope, expr, &probe, arena);
}

static void complete(PromptResult *result, PromptScope *scope, Slice before_cursor) {
    Arena *arena = &result->arena;
    Completion *completion = &result->completion;
    *completion = completion_find(scope, before_cursor, arena);
    for (size_t i = 0; i < completion->count && i < COMPLETION_MOST_LISTED; i++)
        completion->words[i] = arena_copy(arena, text_cut(completion->words[i], LONGEST_KEY));
    if (completion->replacement.len)
        completion->replacement = arena_copy(arena, completion->replacement);
}

PromptResult *prompt_result_make(PromptScope *scope, Question question) {
    PromptResult *result = MEMORY_NEW(PromptResult);
    complete(result, scope, slice_take(question.source, question.cursor));
    if (slice_trim(question.source).len == 0)
        return result;
    const Expr *expr = prompt_scope_compile(scope, question.source, &result->arena, &result->fault);
    if (expr)
        evaluate(result, scope, expr, question);
    else
        result->proposal.refusal = result->fault.message;
    return result;
}

void prompt_result_free(PromptResult *result) {
    if (!result)
        return;
    body_pane_free(result->tree);
    arena_free(&result->arena);
    free(result);
}

bool prompt_result_is_hidden(const PromptResult *result, Scrubber *scrubber) {
    bool has_text = KIND(result->kind) & (KINDS_TEXT | KINDS_OBJECT | KIND(VALUE_LIST));
    return result->hides_strings ||
           (result->is_derived && input_values_may_be_secret(result->inputs, !has_text, scrubber));
}

BodyPane *prompt_result_shown_tree(const PromptResult *result, const Scene *scene) {
    Scrubber *scrubber = scene_scrubber(scene);
    if (!result || !result->tree || scene_withholds(scene, scene->tasks.selected.task))
        return NULL;
    return scrubber && prompt_result_is_hidden(result, scrubber) ? NULL : result->tree;
}

// A secret that is one only because of its key is not known to the scrubber anywhere else.
static bool quotes_input(const PromptResult *result, Scrubber *scrubber) {
    const InputValues all = result->inputs;
    for (const InputValue *it = all.items; it < all.items + all.count; it++)
        if (it->text.len && input_value_may_be_secret(it, scrubber) &&
            (result->spells_reshaped || search_matches(result->proposal.text, it->text) ||
             slice_contains(result->proposal.text, it->json)))
            return true;
    return false;
}

bool prompt_result_proposes_secret(const PromptResult *result, Scrubber *scrubber) {
    const Proposal *proposal = &result->proposal;
    if (proposal->literal.json.len && (input_value_may_be_secret(&proposal->literal, scrubber) ||
                                       prompt_result_is_hidden(result, scrubber)))
        return true;
    return scrubber_finds(scrubber, SLICE(""), proposal->text) || quotes_input(result, scrubber);
}
