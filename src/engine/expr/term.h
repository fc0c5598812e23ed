// The grammar of terms: literals, names, calls and brackets, with their keys and indexes.
#pragma once

#include "expr/parser.h"

// NULL on a fault.
Node *term_parse(Parser *parser);
