// The grammar of operators.
#pragma once

#include "expr/parser.h"

// These two return NULL on a fault.
// All of the parser's source.
Node *grammar_parse(Parser *parser);
// One expression, a level further in.
Node *grammar_expression(Parser *parser);

bool grammar_sees_operator(const Parser *parser);
