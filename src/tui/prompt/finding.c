#include "tui/prompt/finding.h"

#include "base/text.h"
#include "expr/function.h"
#include "expr/trace.h"
#include "tui/search.h"

enum { MOST_PARTS = 200, LONGEST_KEY = 200 };

static Piece piece_of(Value value, Slice key, Arena *arena) {
    Buffer text = {0};
    bool is_data = preview_write(&text, value, false, arena);
    return (Piece){is_data ? PIECE_VALUE : PIECE_WORDS, buffer_finish(&text, arena),
                   preview_key(value, key)};
}

static ExplanationLine line_of_part(Value whole, uint32_t index, Slice key, Arena *arena) {
    bool is_list = whole.kind == VALUE_LIST;
    if (!is_list)
        key = arena_copy(arena, whole.members[index].key);
    Piece *pieces = ARENA_ARRAY(arena, Piece, 2);
    pieces[0].text = is_list ? arena_format(arena, "[%u] ", index)
                             : arena_format(arena, "%.*s: ", SLICE_ARG(key));
    pieces[1] = piece_of(is_list ? whole.items[index] : whole.members[index].value, key, arena);
    return (ExplanationLine){.pieces = pieces, .piece_count = 2};
}

static void list_parts(Finding *finding, Value whole, Slice key) {
    Arena *arena = &finding->arena;
    finding->line_count = whole.len < MOST_PARTS ? whole.len : MOST_PARTS;
    ExplanationLine *lines = ARENA_ARRAY(arena, ExplanationLine, finding->line_count);
    for (uint32_t i = 0; i < finding->line_count; i++)
        lines[i] = line_of_part(whole, i, key, arena);
    finding->lines = lines;
    finding->value.text =
        arena_format(arena, "%s with %u %s%s%s", absence_kind_words(whole), whole.len,
                     whole.kind == VALUE_LIST ? "element" : "key", whole.len == 1 ? "" : "s",
                     whole.len > MOST_PARTS ? ", which starts" : "");
}

static void describe(Finding *finding, const Inspected *probe) {
    Value value = value_force(probe->value, &finding->arena);
    finding->kind = value.kind;
    finding->is_true = probe->explanation.outcome == OUTCOME_HELD;
    finding->fault.message = probe->cause;
    if (value.kind == VALUE_LIST || value.kind == VALUE_OBJECT)
        list_parts(finding, value, probe->key);
    else if (value.kind != VALUE_ABSENT)
        finding->value = piece_of(value, probe->key, &finding->arena);
    if (value.kind == VALUE_BOOLEAN) {
        finding->lines = probe->explanation.lines;
        finding->line_count = probe->explanation.line_count;
    }
}

static bool reads_marker(const Subject *subject, Ingredients ingredients) {
    for (const Ingredient *it = ingredients.items; it < ingredients.items + ingredients.count; it++)
        if (it->is_unchecked ? subject->is_altered
                             : slice_contains(it->json, SLICE("«secret")) ||
                                   slice_contains(it->json, SLICE("«file")))
            return true;
    return false;
}

static void evaluate(Finding *finding, Subject *subject, const Expr *expr, bool proposes) {
    Arena *arena = &finding->arena;
    Inspected probe = subject_probe(subject, expr, arena);
    ExprOutline anatomy = facts_outline(expr, arena);
    describe(finding, &probe);
    finding->is_derived = anatomy.loses_keys || (probe.reshaped && finding->kind != VALUE_BOOLEAN);
    finding->hides_strings =
        subject->hides_strings && expr_facts(expr)->response_fields & names_with(FIELD_IS_CONTENT);
    finding->spells_reshaped = anatomy.spells_reshaped;
    if (finding->is_derived || proposes || subject->is_log)
        finding->ingredients = ingredients_gather(subject, &anatomy, arena);
    if (subject->is_log && !anatomy.is_path && reads_marker(subject, finding->ingredients))
        finding->caveat = "The log has a «marker» in what this reads, so the run saw other text";
    if (proposes)
        finding->proposal = proposal_make(subject, expr, &probe, arena);
}

static void complete(Finding *finding, Subject *subject, Slice before_cursor) {
    Arena *arena = &finding->arena;
    Completion *completion = &finding->completion;
    *completion = completion_find(subject, before_cursor, arena);
    for (size_t i = 0; i < completion->count && i < COMPLETION_MOST_LISTED; i++)
        completion->words[i] = arena_copy(arena, text_cut(completion->words[i], LONGEST_KEY));
    if (completion->replacement.len)
        completion->replacement = arena_copy(arena, completion->replacement);
}

Finding *finding_make(Subject *subject, Question question) {
    Finding *finding = MEMORY_NEW(Finding);
    complete(finding, subject, slice_take(question.source, question.cursor));
    if (slice_trim(question.source).len == 0)
        return finding;
    const Expr *expr = subject_compile(subject, question.source, &finding->arena, &finding->fault);
    if (expr)
        evaluate(finding, subject, expr, question.proposes);
    else
        finding->proposal.refusal = finding->fault.message;
    return finding;
}

void finding_free(Finding *finding) {
    if (finding)
        arena_free(&finding->arena);
    free(finding);
}

bool finding_is_veiled(const Finding *finding, Scrubber *scrubber) {
    bool has_text = KIND(finding->kind) & (KINDS_TEXT | KINDS_OBJECT | KIND(VALUE_LIST));
    return finding->hides_strings ||
           (finding->is_derived &&
            ingredients_may_be_secret(finding->ingredients, !has_text, scrubber));
}

// A secret that is one only because of its key is not known to the scrubber anywhere else.
static bool quotes_ingredient(const Finding *finding, Scrubber *scrubber) {
    const Ingredients all = finding->ingredients;
    for (const Ingredient *it = all.items; it < all.items + all.count; it++)
        if (it->text.len && ingredient_may_be_secret(it, scrubber) &&
            (finding->spells_reshaped || search_matches(finding->proposal.text, it->text) ||
             slice_contains(finding->proposal.text, it->json)))
            return true;
    return false;
}

bool finding_proposes_secret(const Finding *finding, Scrubber *scrubber) {
    const Proposal *proposal = &finding->proposal;
    if (proposal->literal.json.len && (ingredient_may_be_secret(&proposal->literal, scrubber) ||
                                       finding_is_veiled(finding, scrubber)))
        return true;
    return scrubber_finds(scrubber, SLICE(""), proposal->text) ||
           quotes_ingredient(finding, scrubber);
}
