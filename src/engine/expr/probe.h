// Evaluates an expression of any type for a person, who may give up waiting.
#pragma once

#include "expr/expr.h"

#include <stdatomic.h>

typedef struct {
    Value value;             // absent where it has none
    Slice cause;             // of that
    Slice key;               // under which it was found, as in a Piece
    bool reshaped;           // as in a Node
    Explanation explanation; // its outcome is HELD only for true
} Probe;

// The value borrows from the scope, the expression and the evaluation's arena; the rest is in
// `keep`. Once `is_abandoned` is set it ends soon, with a result that means nothing.
Probe probe_run(const Expr *expr, const Evaluation *evaluation, const atomic_bool *is_abandoned,
                Arena *keep);
