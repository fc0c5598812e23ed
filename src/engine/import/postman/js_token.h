// JavaScript as tokens, with its brackets paired.
#pragma once

#include "base/arena.h"

typedef enum {
    JS_WORD,
    JS_NUMBER,
    JS_STRING, // with its quotes, which may be backticks
    JS_REGEX,  // with its slashes and flags
    JS_SYMBOL,
} JsKind;

typedef struct {
    JsKind kind;
    Slice text;
    bool starts_line;
    size_t to_partner; // from an opening bracket, the count of tokens to its closing one
} JsToken;

// A run of tokens in which every bracket has its partner.
typedef struct {
    const JsToken *at, *end;
} JsSpan;

// Comments are left out. False if a string, comment or bracket is left open, or past JS_MAX_DEPTH.
bool js_token_scan(Slice source, Arena *arena, JsSpan *tokens);

// Whether it is one of the words or symbols, which spaces separate.
bool js_token_in(const JsToken *token, const char *choices);

// What the inside of a string stands for. False on an escape that is not text.
bool js_token_unescape(Slice inside, Arena *arena, Slice *text);

// Of the comment that starts the text: 0 for none, and SLICE_NOT_FOUND if it does not end.
size_t js_token_comment_length(Slice text);

static inline bool js_span_empty(JsSpan span) {
    return span.at == span.end;
}

// `choices` are words or symbols, which spaces separate.
bool js_span_starts(JsSpan span, const char *choices);
bool js_span_take(JsSpan *span, const char *choices);
bool js_span_take_word(JsSpan *span, Slice *word);
// All the tokens of `sequence`, which spaces separate.
bool js_span_take_all(JsSpan *span, const char *sequence);
// A pair of brackets, given by the first.
bool js_span_take_group(JsSpan *span, const char *bracket, JsSpan *inside);

// Up to and past the next comma outside brackets.
JsSpan js_span_take_item(JsSpan *span);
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
