// JavaScript as tokens, with its brackets paired.
#pragma once

#include "base/arena.h"

enum { JS_MAX_DEPTH = 64 };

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
