// From source to nodes. parser.c has the tokens and the operators, and term.c what they operate on.
#pragma once

#include "base/table.h"
#include "expr/lexer.h"
#include "expr/node.h"

typedef struct {
    Arena *arena;
    SchemaLibrary *schemas;
    Table *files;             // the Value of each path that file() has read
    uint64_t *schemas_digest; // of the files of all schemas so far
    uint64_t files_digest;
    Slice source, directory;
    Error *error;
    Slice rest;
    Token token;       // the next one
    const char *taken; // the end of the last token taken
    const Node *list;  // whose element `it` is; NULL outside a loop
    uint32_t depth, memo_count;
} Parser;

Token parser_take(Parser *parser);
// Whether the next token is this word or symbol.
bool parser_sees(const Parser *parser, const char *text);
// Takes it if so.
bool parser_accept(Parser *parser, const char *text);
// Takes it, or fails.
bool parser_expect(Parser *parser, const char *text);

// These two set the error and return NULL.
__attribute__((format(printf, 3, 4))) Node *parser_fail(Parser *parser, const char *at,
                                                        const char *format, ...);
// `expected WANTED, found "x"` and then `cure`, unless the next token has a fault of its own.
Node *parser_fail_expected(Parser *parser, const char *wanted, const char *cure);

// Makes the node whose source runs from `start` to the last token taken.
Node *parser_add(Parser *parser, const char *start, Node draft);

// Compiles the regular expression that `operand` gives, if it is a literal.
bool parser_pattern(Parser *parser, const Node *operand, const Pattern **pattern);

// All of the source; one expression, a level further in; one term. Each is NULL on a fault.
Node *parser_parse(Parser *parser);
Node *parser_expression(Parser *parser);
Node *parser_term(Parser *parser);

bool parser_sees_operator(const Parser *parser);

// The operators that stand between two operands, one at a time. NULL past the last.
const char *parser_operator(size_t index);
bool parser_operator_is_loop(size_t index);
