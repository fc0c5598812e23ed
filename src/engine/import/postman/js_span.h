// Reading a run of JavaScript tokens from its front. A function that takes something moves the
// span past it, and leaves the span as it was if it returns false.
#pragma once

#include "import/postman/js_token.h"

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
