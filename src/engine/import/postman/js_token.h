// JavaScript as tokens, with its brackets paired.
#pragma once

#include "base/arena.h"

// A string has its quotes, which may be backticks, and a regular expression its slashes and flags.
typedef enum { JS_GAP, JS_NUMBER, JS_WORD, JS_STRING, JS_REGEX, JS_SYMBOL } JsKind;

typedef struct {
    JsKind kind;
    Slice text;
    bool starts_line;
    size_t to_partner; // from an opening bracket, the count of tokens to its closing one
} JsToken;

// A run of tokens in which every bracket has its partner. A function that takes something moves the
// span past it, and leaves the span as it was if it returns false.
typedef struct {
    const JsToken *at, *end;
} JsSpan;

// Comments are left out. False if a string, comment or bracket is left open, or past JS_MAX_DEPTH.
bool js_token_scan(Slice source, Arena *arena, JsSpan *tokens);
// What the inside of a string stands for. False on an escape that is not text.
bool js_token_unescape(Slice inside, Arena *arena, Slice *text);

static inline bool js_span_empty(JsSpan span) {
    return span.at == span.end;
}

// `choices` are words or symbols, which spaces separate.
bool js_span_starts(JsSpan span, const char *choices);
bool js_span_take(JsSpan *span, const char *choices);
bool js_span_take_word(JsSpan *span, Slice *word);
// Takes a sequence such as "for (". An opening bracket stands for the pair, whose inside goes to
// `inside`, and $ for the span's end.
bool js_span_match(JsSpan *span, const char *sequence, JsSpan *inside);
// What stands before the next of the choices outside brackets. That one is taken too.
JsSpan js_span_take_until(JsSpan *span, const char *choices);
// Up to and past a semicolon, written or implied. An `if`, a loop or a `try` is one with all that
// it governs.
JsSpan js_span_take_statement(JsSpan *span);
// Whether all of the span is a function. `body` is its statements, or its one expression.
bool js_span_is_function(JsSpan span, JsSpan *parameters, JsSpan *body);
// Whether it has a `return` outside any function of its own.
bool js_span_may_return(JsSpan span);
// Whether the span starts with a name that is assigned to, or whose value is changed in place.
bool js_span_changes_name(JsSpan span);
// From its first token to its last, which it must have.
Slice js_span_source(JsSpan span);
