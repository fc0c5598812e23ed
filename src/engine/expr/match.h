// Whether a value has a form: matches, matches schema and is.
#pragma once

#include "expr/evaluator.h"

Value match_pattern(Evaluator *evaluator, const Node *node, const Cursor *cursor);
Value match_schema(Evaluator *evaluator, const Node *node, const Cursor *cursor);
Value match_type(Evaluator *evaluator, const Node *node, Value subject);

// A line for each violation in the value of `subject`, which is at `root`.
void match_trace_violations(Trace *trace, const Node *subject, const Place *root,
                            const Violations *violations);

// Searches `text` with the first operand of `node`, whose value is `source`. True, false or an
// error. `group`, unless it is NULL, is as in pattern_match.
Value match_search(Evaluator *evaluator, const Node *node, Slice text, Slice source, Slice *group);
