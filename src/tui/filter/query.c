#include "tui/filter/query.h"

const char *query_prefix(TermKind kind) {
    static const char *const prefixes[TERM_COUNT] = {
        [TERM_WORD] = "",          [TERM_TAG] = "tag:",       [TERM_STATE] = "state:",
        [TERM_STATUS] = "status:", [TERM_METHOD] = "method:", [TERM_BODY] = "body:"};
    return prefixes[kind];
}

// Empty past the last.
static Slice take_choice(Slice *rest) {
    Slice choice = {0};
    while (rest->data && choice.len == 0)
        choice = slice_split(rest, ',');
    return choice;
}

bool term_names(const Term *term, Slice name) {
    Slice rest = term->text;
    for (Slice choice; (choice = take_choice(&rest)).len;)
        if (term->is_whole ? slice_equal(name, choice) : slice_starts_with_caseless(name, choice))
            return true;
    return false;
}

bool term_has_status(const Term *term, Slice code) {
    Slice rest = term->text;
    for (Slice choice; (choice = take_choice(&rest)).len;) {
        size_t at = 0;
        while (at < choice.len && at < code.len &&
               (ascii_lower(choice.data[at]) == 'x' || choice.data[at] == code.data[at]))
            at++;
        if (at == choice.len)
            return true;
    }
    return false;
}

static bool is_status(Slice choice) {
    for (size_t i = 0; i < choice.len; i++)
        if (i > 2 || !ascii_is_one_of(choice.data[i], "0123456789xX"))
            return false;
    return true;
}

static bool is_state(Slice choice) {
    for (State state = 0; state < STATE_COUNT; state++)
        if (slice_starts_with_caseless(slice_of(state_name(state)), choice))
            return true;
    return false;
}

static bool is_tag(Slice choice, const Graph *graph) {
    for (const GraphTask *task = graph->tasks; task < graph->tasks + graph->task_count; task++)
        for (uint32_t i = 0; i < task->details->tag_count; i++)
            if (slice_equal(task->details->tags[i], choice))
                return true;
    return false;
}

static void add_term(Query *query, Term term, const Graph *graph) {
    term.is_whole = term.kind == TERM_TAG;
    Slice rest = term.text;
    for (Slice choice; (choice = take_choice(&rest)).len;) {
        term.is_whole = term.is_whole && is_tag(choice, graph);
        if (term.kind == TERM_STATE && !is_state(choice))
            query->problem = "try waiting, running, passed, failed, errored, skipped or cancelled";
        if (term.kind == TERM_STATUS && !is_status(choice))
            query->problem = "write a status as 404 or 5xx";
    }
    if (query->count < QUERY_MAX_TERMS)
        query->terms[query->count++] = term;
    else
        query->problem = "too many terms: remove the last";
}

// Quotes around all of it keep spaces in it. Any others are text, as in "id":7.
static Slice take_text(Slice *rest) {
    if (rest->len == 0)
        return *rest;
    Slice quote = slice_take(*rest, 1), inner = slice_skip(*rest, 1);
    Slice text = slice_take(inner, slice_find(inner, quote));
    Slice after = slice_skip(inner, text.len + 1);
    if (!ascii_is_one_of(slice_at(quote, 0), "\"'") || (after.len && after.data[0] != ' '))
        return slice_split(rest, ' ');
    *rest = after;
    return text;
}

Query query_parse(Slice text, const Graph *graph) {
    Query query = {0};
    Slice rest = query.text = arena_copy(&query.arena, text);
    while (rest.len) {
        Term term = {.kind = TERM_COUNT - 1};
        while (!slice_starts_with(rest, slice_of(query_prefix(term.kind))))
            term.kind--;
        rest = slice_skip(rest, strlen(query_prefix(term.kind)));
        term.text = take_text(&rest);
        rest.len = rest.data ? rest.len : 0;
        if (term.text.len)
            add_term(&query, term, graph);
    }
    return query;
}

void query_free(Query *query) {
    arena_free(&query->arena);
}

Slice query_mark(const Query *query) {
    Slice mark = {0};
    for (const Term *term = query->terms; term < query->terms + query->count; term++)
        if (term->kind == TERM_BODY || (term->kind == TERM_WORD && mark.len == 0))
            mark = term->text;
    return mark;
}
