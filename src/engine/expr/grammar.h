// The grammar of operators.
#pragma once

#include "expr/parser.h"

// These two return NULL on a fault.
// All of the parser's source.
Node *grammar_parse(Parser *parser);
// One expression, a level further in.
Node *grammar_expression(Parser *parser);

bool grammar_sees_operator(const Parser *parser);

// The operators that stand between two operands, one at a time. NULL past the last.
const char *grammar_operator(size_t index);
bool grammar_operator_is_loop(size_t index);
