// The tokens of an expression. Reading one allocates nothing.
#pragma once

#include "base/slice.h"

typedef enum {
    TOKEN_END,
    TOKEN_FAULT,
    TOKEN_WORD,
    TOKEN_KEY,    // a dot and the name after it
    TOKEN_DIGITS, // what starts with a digit: a number or a duration, if it is well formed
    TOKEN_STRING, // with its quotes
    TOKEN_SYMBOL,
} TokenKind;

typedef struct {
    TokenKind kind;
    Slice text;
    const char *fault; // of a TOKEN_FAULT: the cause and the cure
} Token;

// Takes the next token off the front of `rest`.
Token lexer_next(Slice *rest);

// The column of `at` in `source`, in characters from 1.
uint32_t lexer_column(Slice source, const char *at);
