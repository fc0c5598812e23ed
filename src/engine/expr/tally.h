// `while` is evaluated after each response, and `responses` only grows at its end. So each step
// over it keeps a tally of its result so far, and looks only at the elements that are new.
#pragma once

#include "expr/evaluator.h"

// For every evaluation of one expression in one step. They live in the arena, and grow there.
typedef struct Tallies Tallies;
Tallies *tallies_new(const Expr *expr, Arena *arena);

// Whether the step's result on a longer list follows from that on the shorter one.
bool tally_suits(const Node *node);
// Whether its result is a list that only grows at its end.
bool tally_grows(const Node *node);

// NULL where there are none, or where a trace must see every element.
static inline Tallies *tallies_of(const Evaluator *evaluator) {
    return evaluator->root_trace ? NULL : evaluator->occasion->tallies;
}

// What loop_step or function_call would give, for a node that suits and a subject that is a list.
Value tally_step(Evaluator *evaluator, const Node *node, Value list);

// An index of the list, which is the value of a node that grows.
const ValueSet *tally_set(Tallies *tallies, const Node *node, Value list);
