// What is typed after / on a list: terms with spaces between them, all of which must hold.
#pragma once

#include "record/graph.h"
#include "record/step_result.h"

typedef enum {
    TERM_WORD,
    TERM_TAG,
    TERM_STATE,
    TERM_STATUS,
    TERM_METHOD,
    TERM_BODY,
    TERM_COUNT,
} TermKind;

typedef struct {
    TermKind kind;
    Slice text;    // never empty; but for a word and a body, choices with commas between them
    bool is_whole; // it names tags that exist, and so is not the start of a longer one
} Term;

enum { QUERY_MAX_TERMS = 16 };

// A zeroed one lets everything through.
typedef struct {
    Slice text;
    Term terms[QUERY_MAX_TERMS];
    uint32_t count;
    const char *problem; // why it matches nothing, or NULL
    Arena arena;
} Query;

Query query_parse(Slice text, const Graph *graph);
void query_free(Query *query);

static inline bool query_is_on(const Query *query) {
    return query->count || query->problem;
}

// "tag:". Empty for a word.
const char *query_prefix(TermKind kind);
// The text that is worth marking on screen. May be empty.
Slice query_mark(const Query *query);

// For a tag, a state or a method. Its start is enough, so that the list narrows as it is typed.
bool term_names(const Term *term, Slice name);
bool term_has_status(const Term *term, Slice code);
