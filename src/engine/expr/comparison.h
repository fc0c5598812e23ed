// == != < <= > >=, count, in, contains, startsWith and endsWith.
#pragma once

#include "expr/evaluator.h"

Value comparison_step(Evaluator *evaluator, const Node *node, const Cursor *cursor);

// Negative, zero or positive, for two numbers, two durations or two texts.
int comparison_order(Value a, Value b);

// The gap for a part to search for that was computed and is empty, and so is in everything. Else
// the part itself.
Value comparison_unless_empty(Evaluator *evaluator, const Node *node, const Cursor *part);

// The gap for a value that is not of the kind that `wanted` names, such as "a list".
Value comparison_clash(Evaluator *evaluator, const Node *node, const Cursor *cursor,
                       const char *wanted);
