// One evaluation of one expression. With a trace it takes the same way to the same result.
#pragma once

#include "expr/absence.h"
#include "value/value_limits.h"
#include "value/value_set.h"

#include <stdatomic.h>

// The most text that an expression may build.
enum { EVALUATOR_MAX_TEXT_MIB = 64, EVALUATOR_MAX_TEXT = EVALUATOR_MAX_TEXT_MIB << 20 };

// How far a chain has come.
typedef struct {
    Value value;
    const Place *place;
    size_t room; // spare bytes after the text that the last step joined
} Cursor;

// What `it` stands for.
typedef struct Element {
    Value value;
    const Place *place;
    uint32_t index;
    const struct Element *outer; // that of the loop around this one, or NULL
    uint8_t built, names[8];     // the first fields of a response that were read
    Value fields[8];
} Element;

// A part that is the same for every element of a loop, with what was prepared from it.
typedef struct {
    Arena arena; // its own, since loops rewind the others
    bool evaluated;
    Cursor result;
    const ValueSet *set;
    const Pattern *pattern;
} Memo;

// What now() and uuid() come from, fixed at their first use. Evaluations that share one agree.
typedef struct {
    Nanos now;     // 0 until it is needed
    Slice seed;    // empty until it is needed
    uint64_t draw; // tells apart those that share a seed
    char own_seed[16];
    uint32_t turns;                    // of all loops, since the latest evaluator started
    struct XpathCache *xpath_cache;    // or NULL
    struct Accumulators *accumulators; // or NULL
} EvalState;

static inline EvalState evaluator_state(const Evaluation *evaluation) {
    return (EvalState){.now = evaluation->now,
                       .xpath_cache = evaluation->xpath_cache,
                       .accumulators = evaluation->accumulators};
}

typedef struct {
    const Scope *scope;
    const char *source; // of the expression
    EvalState *state;
    Arena *arena;
    Element *element;
    Memo *memos;
    Trace *trace;                    // NULL while nothing is traced
    Trace *root_trace;               // stays set while a loop tries its elements without a trace
    const atomic_bool *is_abandoned; // or NULL; once it is set, every loop ends in an error
    bool follows_secrets;            // its values are shown or kept, and so need their marks
    ValueSecrecy operands;           // the highest mark among those of the step in hand
} Evaluator;

// One for each part of the expression that a loop shares between its elements.
Memo *evaluator_new_memos(const Expr *expr, Arena *arena);

// The trace may be NULL.
Evaluator evaluator_start(const Expr *expr, const Scope *scope, EvalState *state, Arena *arena,
                          Trace *trace);

// The chain that ends in `last`.
Cursor evaluator_follow(Evaluator *evaluator, const Node *last);

static inline Value evaluator_value(Evaluator *evaluator, const Node *last) {
    return last->op == OP_LITERAL ? last->literal : evaluator_follow(evaluator, last).value;
}

// NULL unless a loop shares this node's value between its elements.
static inline Memo *evaluator_memo(const Evaluator *evaluator, const Node *node) {
    return node->head->invariant == node ? &evaluator->memos[node->head->memo - 1] : NULL;
}

// Where the value is a short scalar, lets go of all else that was allocated since `mark`.
Value evaluator_keep_only(Evaluator *evaluator, Value value, Arena mark);

// An error that reads `SOURCE OF THE NODE: words`.
Value evaluator_fail(Evaluator *evaluator, const Node *node, const char *words);
Value evaluator_fail_too_long(Evaluator *evaluator, const Node *node);
// The value, or an error where it is over a limit.
Value evaluator_bound(Evaluator *evaluator, const Node *node, Value value, ValueLimits measure);
