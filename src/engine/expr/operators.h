// The operators. Each family has a file of its own.
#pragma once

#include "expr/evaluator.h"

// access.c: steps into a value: keys, indexes and slices. Each moves the cursor's place.
// After each step: shows the value where it ends a path or a calculation.
void access_note(Trace *trace, const Node *node, Cursor *cursor);

// Says that a body was not JSON, if that is why it is a string.
void access_note_not_json(Evaluator *evaluator, const Cursor *cursor);

Value access_field(Evaluator *evaluator, const Node *node, Cursor *cursor, Slice key);
Value access_index(Evaluator *evaluator, const Node *node, Cursor *cursor);
Value access_slice(Evaluator *evaluator, const Node *node, Cursor *cursor);

// arithmetic.c: + - * / % over numbers and durations, and + over strings.
Value arithmetic_step(Evaluator *evaluator, const Node *node, Cursor *cursor);
Value arithmetic_negate(Evaluator *evaluator, const Node *node, Value subject);

// For numbers and durations. An error is about `node`.
Value arithmetic_apply(Evaluator *evaluator, const Node *node, NumberOperation operation, Value a,
                       Value b);

// comparison.c: == != < <= > >=, count, in, contains, startsWith and endsWith.
Value comparison_step(Evaluator *evaluator, const Node *node, const Cursor *cursor);

// Negative, zero or positive, for two numbers, two durations or two texts.
int comparison_order(Value a, Value b);
// Whether the relation holds for two values in that order.
Value comparison_relate(Relation relation, int order);

// The absence for a part to search for that was computed and is empty, and so is in everything.
// Else the part itself.
Value comparison_unless_empty(Evaluator *evaluator, const Node *node, const Cursor *part);

// The absence for a value that is not of the kind that `wanted` names, such as "a list".
Value comparison_clash(Evaluator *evaluator, const Node *node, const Cursor *cursor,
                       const char *wanted);

// match.c: whether a value has a form: matches, matches schema and is.
Value match_pattern(Evaluator *evaluator, const Node *node, const Cursor *cursor);
Value match_schema(Evaluator *evaluator, const Node *node, const Cursor *cursor);
Value match_type(Evaluator *evaluator, const Node *node, Value subject);

// A line for each violation in the value of `subject`, which is at `root`.
void match_trace_violations(Trace *trace, const Node *subject, const Place *root,
                            const Violations *violations);

// Searches `text` with the first operand of `node`, whose value is `source`. True, false or an
// error. `group`, unless it is NULL, is as in pattern_match.
Value match_search(Evaluator *evaluator, const Node *node, Slice text, Slice source, Slice *group);

// loop.c: where, map, all, any and none. Only the elements that a trace names are traced.
Value loop_step(Evaluator *evaluator, const Node *node, Cursor *cursor);

// Whether the step's result on a longer list follows from that on the shorter one.
bool accumulator_suits(const Node *node);
// Whether its result is a list that only grows at its end.
bool accumulator_grows(const Node *node);

// NULL where there are none, or where a trace must see every element.
static inline Accumulators *accumulators_of(const Evaluator *evaluator) {
    return evaluator->root_trace ? NULL : evaluator->state->accumulators;
}

// What loop_step or function_call would give, for a node that suits and a subject that is a list.
Value accumulator_step(Evaluator *evaluator, const Node *node, Value list);

// An index of the list, which is the value of a node that grows.
const ValueSet *accumulator_set(Accumulators *accumulators, const Node *node, Value list);
