// Why an assertion came out as it did: lines of words and of values that it read. Values stay
// apart from words and uncut, so that an output can hide secrets in them before it cuts them.
#pragma once

#include "value/path.h"

typedef enum {
    OUTCOME_HELD,
    OUTCOME_FAILED,         // false, or unknown
    OUTCOME_NOT_APPLICABLE, // unknown because of a phase that did not happen
    OUTCOME_ERRORED,        // could not be evaluated
} Outcome;

typedef enum { PIECE_WORDS, PIECE_VALUE } PieceKind;

// The text of a value is as JSON writes it, where JSON can. Lists and objects stop, with "…", once
// they are well past a line; a string stops only at PIECE_MAX_STRING bytes.
enum { PIECE_MAX_STRING = 1 << 16 };

typedef struct {
    PieceKind kind;
    Slice text;
    Slice key; // the object key or header name under which a value was found, if any
} Piece;

typedef struct {
    const Piece *pieces;
    uint32_t piece_count;
    bool in_body;     // the line is about `path` in the response's body
    const Path *path; // for an absent value, its nearest ancestor that exists
    int32_t response; // the element of `responses` that the line is about, or -1
} ExplanationLine;

typedef struct {
    Outcome outcome;
    const ExplanationLine *lines;
    size_t line_count;
} Explanation;
