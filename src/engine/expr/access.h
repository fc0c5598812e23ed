// Steps into a value: keys, indexes and slices. Each moves the cursor's place.
#pragma once

#include "expr/evaluator.h"

Value access_field(Evaluator *evaluator, const Node *node, Cursor *cursor, Slice key);
Value access_index(Evaluator *evaluator, const Node *node, Cursor *cursor);
Value access_slice(Evaluator *evaluator, const Node *node, Cursor *cursor);
