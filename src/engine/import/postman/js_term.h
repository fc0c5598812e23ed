// What a piece of a script stands for: an expression of a plan, as text. Each function here gives
// TERM_UNTRANSLATED if it is given one, or if a plan cannot say the same.
#pragma once

#include "base/arena.h"

typedef enum {
    TERM_UNTRANSLATED,
    TERM_SANDBOX, // a name of Postman's or JavaScript's own, such as pm.response
    TERM_UNDEFINED,
    TERM_REGEX,
    TERM_REASON,  // the words after the status code
    TERM_TYPE_OF, // its `owner`
    TERM_ANY,     // this and the rest are values
    TERM_NULL,
    TERM_BOOLEAN,
    TERM_NUMBER,
    TERM_STRING,
    TERM_LIST,
    TERM_OBJECT,
} TermType;

typedef enum { BINDS_AS_NAME, BINDS_AS_SUM, BINDS_AS_COMPARISON, BINDS_AS_LOGIC } Binding;

// Chance is the clock, or something random. The element is `it`.
enum { READS_RESPONSE = 1, READS_RESULTS = 2, READS_CHANCE = 4, READS_ELEMENT = 8 };

typedef struct JsTerm {
    TermType type;
    Binding binding;
    unsigned reads;
    Slice text;
    Slice literal;                    // the value of a string or number written out; else no data
    const struct JsTerm *owner, *key; // of a member
    const struct JsTerm *opposite;    // where there is a better one than `not (…)`
    const struct JsTerm *truth;       // of an `if(…)`, which stays unknown where its test is
} JsTerm;

#define UNTRANSLATED ((JsTerm){0})
#define JS_NAME(type, from, name) ((JsTerm){type, .reads = (from), .text = slice_of(name)})
#define JS_NUMERAL(digits) ((JsTerm){TERM_NUMBER, .text = (digits), .literal = (digits)})
#define JS_NULL JS_NAME(TERM_NULL, 0, "nil")
#define JS_UNDEFINED JS_NAME(TERM_UNDEFINED, 0, "")
#define JS_STATUS JS_NAME(TERM_NUMBER, READS_RESPONSE, "status")
#define JS_TEXT JS_NAME(TERM_STRING, READS_RESPONSE, "text")
// A script parses the text whatever its Content-Type, which `body` goes by.
#define JS_JSON JS_NAME(TERM_ANY, READS_RESPONSE, "json(text)")
#define JS_MILLISECONDS JS_NAME(TERM_NUMBER, READS_RESPONSE, "(duration.total / 1ms)")

// A shape that gives #1 as JavaScript writes it: a list with commas, and a fraction without zeros
// at its end. The list of one only names the value, which may be a long expression.
#define JS_AS_TEXT(null)                                                                           \
    "([#1] map (if(it is nil, " null ", if(it is object, \"[object Object]\", join(flatten([it]) " \
    "map (if(it is object, \"[object Object]\", string(if(it is number, it / 1, it)))), "          \
    "\",\")))))[0]"

#define JS_IS_VALUE(term) ((term).type >= TERM_ANY)
#define JS_IS_COLLECTION(term) ((term).type >= TERM_LIST)
#define JS_IS_LITERAL(term, of_type) ((term).type == (of_type) && (term).literal.data)

// `shape` with the parts in place of its marks: $1, $2 and so on in parentheses where they need
// them there, and #1 or #2 bare.
JsTerm js_term_build(Arena *arena, TermType type, const char *shape, const JsTerm *parts);
#define JS_TERM(arena, type, shape, ...) js_term_build(arena, type, shape, (JsTerm[]){__VA_ARGS__})
#define JS_TEST(arena, shape, ...) JS_TERM(arena, TERM_BOOLEAN, shape, __VA_ARGS__)

JsTerm js_term_string(Arena *arena, Slice text);
JsTerm js_term_compare(Arena *arena, JsTerm left, const char *sign, JsTerm right);
JsTerm js_term_member(Arena *arena, JsTerm owner, JsTerm key);
JsTerm js_term_header(Arena *arena, JsTerm name);
// At every depth, as by Chai's `eql`.
JsTerm js_term_equal(Arena *arena, JsTerm left, JsTerm right);
// The check, where it can hold only if the value is neither a list nor an object.
JsTerm js_term_if_scalar(Arena *arena, JsTerm check, JsTerm value);
// By JavaScript's rules for ===, includes, .length, +, !, ?: and the truth of a value.
JsTerm js_term_identical(Arena *arena, JsTerm left, JsTerm right);
JsTerm js_term_includes(Arena *arena, JsTerm whole, JsTerm part);
JsTerm js_term_length(Arena *arena, JsTerm term);
JsTerm js_term_add(Arena *arena, JsTerm left, JsTerm right);
JsTerm js_term_not(Arena *arena, JsTerm term);
JsTerm js_term_if(Arena *arena, JsTerm test, JsTerm then, JsTerm otherwise);
JsTerm js_term_truth(Arena *arena, JsTerm term);
JsTerm js_term_as_string(Arena *arena, JsTerm term);
