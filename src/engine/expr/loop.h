// where, map, all, any and none. Only the elements that a trace names are evaluated with tracing.
#pragma once

#include "expr/evaluator.h"

Value loop_step(Evaluator *evaluator, const Node *node, Cursor *cursor);
