// What a piece of a script stands for: an expression of a plan, as text. Each function here gives
// TERM_UNTRANSLATED if it is given one, or if a plan cannot say the same.
#pragma once

#include "base/arena.h"

typedef enum {
    TERM_UNTRANSLATED,
    TERM_SANDBOX, // a name of Postman's or JavaScript's own, such as pm.response
    TERM_UNDEFINED,
    TERM_REGEX,
    TERM_REASON, // the words after the status code
    // The rest are values.
    TERM_ANY,
    TERM_NULL,
    TERM_BOOLEAN,
    TERM_NUMBER,
    TERM_STRING,
    TERM_LIST,
    TERM_OBJECT,
} TermType;

typedef enum { BINDS_AS_NAME, BINDS_AS_SUM, BINDS_AS_COMPARISON, BINDS_AS_LOGIC } Binding;

typedef enum {
    READS_RESPONSE = 1 << 0,
    READS_RESULTS = 1 << 1,
    READS_CHANCE = 1 << 2,  // the clock, or something random
    READS_ELEMENT = 1 << 3, // `it`
} Reads;

typedef struct JsTerm {
    TermType type;
    Binding binding;
    unsigned reads; // of Reads
    Slice text;
    Slice literal;                    // the value of a string or number written out; else no data
    const struct JsTerm *owner, *key; // of a member
    const struct JsTerm *opposite;    // where there is a plainer one than `not (…)`
    const struct JsTerm *truth;       // of an `if(…)`, which stays unknown where its test is
} JsTerm;

#define UNTRANSLATED ((JsTerm){0})
#define JS_NULL js_term_name(TERM_NULL, 0, "nil")
#define JS_STATUS js_term_name(TERM_NUMBER, READS_RESPONSE, "status")
#define JS_TEXT js_term_name(TERM_STRING, READS_RESPONSE, "text")
// A script parses the text whatever its Content-Type, which `body` goes by.
#define JS_JSON js_term_name(TERM_ANY, READS_RESPONSE, "json(text)")
#define JS_MILLISECONDS                                                                            \
    ((JsTerm){TERM_NUMBER, BINDS_AS_SUM, READS_RESPONSE, .text = SLICE("duration.total / 1ms")})

static inline bool js_term_is_value(JsTerm term) {
    return term.type >= TERM_ANY;
}

static inline bool js_term_is_literal(JsTerm term, TermType type) {
    return term.type == type && term.literal.data;
}

static inline bool js_term_is_collection(JsTerm term) {
    return term.type == TERM_LIST || term.type == TERM_OBJECT;
}

JsTerm js_term_name(TermType type, unsigned reads, const char *text);
JsTerm js_term_string(Arena *arena, Slice text);
JsTerm js_term_number(Slice digits);

// `shape` with the values in place of its marks: $1 and $2 in parentheses where they need them
// there, and #1 and #2 bare.
JsTerm js_term_build(Arena *arena, TermType type, const char *shape, JsTerm first, JsTerm second);
// The same for a shape of one value, one that gives true or false, and one operator that does.
JsTerm js_term_call(Arena *arena, TermType type, const char *shape, JsTerm argument);
JsTerm js_term_test(Arena *arena, const char *shape, JsTerm first, JsTerm second);
JsTerm js_term_compare(Arena *arena, JsTerm left, const char *sign, JsTerm right);

JsTerm js_term_member(Arena *arena, JsTerm owner, JsTerm key);
JsTerm js_term_has(Arena *arena, JsTerm owner, JsTerm key);
// At every depth, as by Chai's `eql`.
JsTerm js_term_equal(Arena *arena, JsTerm left, JsTerm right);
// The check, where it can hold only if the value is neither a list nor an object.
JsTerm js_term_if_scalar(Arena *arena, JsTerm check, JsTerm value);
// By JavaScript's rules for ===, includes, .length, +, ! and the truth of a value.
JsTerm js_term_identical(Arena *arena, JsTerm left, JsTerm right);
JsTerm js_term_includes(Arena *arena, JsTerm whole, JsTerm part);
JsTerm js_term_length(Arena *arena, JsTerm term);
JsTerm js_term_add(Arena *arena, JsTerm left, JsTerm right);
JsTerm js_term_not(Arena *arena, JsTerm term);
JsTerm js_term_truth(Arena *arena, JsTerm term);
JsTerm js_term_as_string(Arena *arena, JsTerm term);
JsTerm js_term_if(Arena *arena, JsTerm test, JsTerm then, JsTerm otherwise);
JsTerm js_term_header(Arena *arena, JsTerm name);
