// Compiles the call of a function, and settles at load what its literal arguments allow.
#pragma once

#include "expr/parser.h"

// The call's source runs from `start` to the last token taken. NULL on a fault.
Node *function_node_add(Parser *parser, const char *start, const Function *function,
                        Node **arguments, size_t count);
