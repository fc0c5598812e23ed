// Follows secrets through an evaluation: text that is computed from a secret is a secret.
#pragma once

#include "expr/evaluator.h"

// The value that a node made of `subject`, with the marks that it takes from its name and from
// what it was made of. `operands` is the highest mark among its other inputs.
Value taint_step(const Evaluator *evaluator, const Node *node, Value subject, ValueSecrecy operands,
                 Value value);

// Tells whoever asked for the evaluation of the secrets in its result.
void taint_report(const Evaluation *evaluation, Value value);

// Counts the value among the operands of the step in hand.
void taint_note_operand(Evaluator *evaluator, Value value);
