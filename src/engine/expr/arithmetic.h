// + - * / % over numbers and durations, and + over strings.
#pragma once

#include "expr/evaluator.h"

Value arithmetic_step(Evaluator *evaluator, const Node *node, Cursor *cursor);
Value arithmetic_negate(Evaluator *evaluator, const Node *node, Value subject);

// For numbers and durations. An error is about `node`.
Value arithmetic_apply(Evaluator *evaluator, const Node *node, NumberOperation operation, Value a,
                       Value b);
