// The expression language: compiled once, at load, and then immutable, so any thread may evaluate.
#pragma once

#include "base/error.h"
#include "expr/explanation.h"
#include "expr/scope.h"
#include "secrets/secret_place.h"

#include <stdatomic.h>

enum { EXPR_MAX_DEPTH = 256 };

typedef struct Expr Expr;

// Compiles each distinct source once per directory. What it compiles lives in `arena`, and
// outlives the compiler.
typedef struct ExprCompiler ExprCompiler;

ExprCompiler *expr_compiler_new(Arena *arena);
void expr_compiler_free(ExprCompiler *compiler);
Arena *expr_compiler_arena(const ExprCompiler *compiler);

// Files that the source names are seen from `directory`. NULL on a fault, with its column;
// one inside a schema also has that file and line.
const Expr *expr_compile(ExprCompiler *compiler, Slice source, Slice directory, Error *error);

// A name with the literal keys that follow it: tasks.login.results.token has three.
typedef struct {
    Name name;
    uint16_t key_count;
    bool is_optional; // default() gives it a fallback
    Slice keys[3];
} Reference;

typedef struct {
    const Reference *items;
    size_t count;
} References;

// What the loader needs in order to check names, find edges and lint.
typedef struct {
    Slice source;
    NameSet names;           // that it starts from
    NameSet response_fields; // that it may read, by name or through any response value
    NameSet named_fields;    // those of them that it names, as in `status` or `it.status`
    NameSet early_fields;    // those of them that only its early tests read (see node.h)
    bool reads_phases;       // it names a response's `duration`, and not as `duration.total`
    const struct Node *const *early_tests;
    size_t early_test_count;
    // Of the parts that `and` joins at its top, or else of the whole, those that name the code.
    const struct Node *const *code_tests;
    size_t code_test_count;
    // Each use of env, run, tasks, results and repeat.
    const Reference *references;
    size_t reference_count;
    // "index 3" or "slice 0:3", where it picks from `responses`, or from a `where` or `map` of
    // it, by position; else empty.
    Slice position_in_responses;
    // The text of each list on which the expression would hold if that list were empty, as with
    // `all` or `where (…) count 0`, and of each list that it shows not to be empty or counts.
    const Slice *lists_assumed, *lists_counted;
    size_t assumed_count, counted_count;
    Slice bare_operand;    // what follows an `and` or `or` and cannot be true or false; else empty
    uint64_t files_digest; // changes with any file or schema that it reads, and may with others
    bool never_boolean;    // its form shows that it cannot yield true or false
} ExprFacts;

const ExprFacts *expr_facts(const Expr *expr);

// `while` is evaluated after each response, and `responses` only grows at its end. So each step
// over it accumulates its result, and looks only at the elements that are new. These serve every
// evaluation of one expression in one step. They live in the arena, and grow there.
typedef struct Accumulators Accumulators;
Accumulators *accumulators_new(const Expr *expr, Arena *arena);

// Makes uuid() repeatable: the same seed and the same evaluations give the same ids.
typedef struct {
    Slice seed;
    uint64_t count; // of the evaluations so far
} Draws;

typedef struct {
    const Scope *scope;
    Arena *arena; // for results, errors and scratch
    Nanos now;    // on clock_wall(), for expressions whose now() must agree; else 0
    Draws *draws; // for expr_evaluate; or NULL
    // For expressions that may each read the same document; or NULL.
    struct XpathCache *xpath_cache;
    Accumulators *accumulators; // for a `while`; or NULL
    // For expr_evaluate, which adds the secrets that it yields and raises the mark; or NULL.
    SecretList *secrets;
    ValueSecrecy *highest_mark;
} Evaluation;

// Keeps nothing in the arena.
Outcome expr_test(const Expr *expr, const Evaluation *evaluation);

// Whether each of its `code_tests` holds. Keeps nothing in the arena.
bool expr_test_code(const Expr *expr, const Evaluation *evaluation);

// In `alone`, `responses` has one element, and in `empty` none. Whether a test of the code looks
// for that response with `where` or `any`, and whether one would hold but for that response.
bool expr_seeks_code(const Expr *expr, const Evaluation *alone);
bool expr_forbids_code(const Expr *expr, const Evaluation *alone, const Evaluation *empty);

// Whether one response passes each early test of the expression.
bool expr_test_early(const Expr *expr, const Evaluation *evaluation, Value response);

// Evaluates with tracing. The explanation lives in `keep` and borrows nothing.
Explanation expr_explain(const Expr *expr, const Evaluation *evaluation, Arena *keep);

// Tests it, and explains it only where it does not hold, with the same now() and uuid().
Explanation expr_judge(const Expr *expr, const Evaluation *evaluation, Arena *keep);

// The value borrows from the scope, the expression and the arena. False where it cannot be
// evaluated, or is absent, unknown or n/a: the error then gives the cause, as in
// `body.order.di is absent; body.order has id, status`, and quotes no value.
bool expr_evaluate(const Expr *expr, const Evaluation *evaluation, Value *value, Error *error);

typedef struct {
    Value value;             // absent where it has none
    Slice cause;             // of that
    Slice key;               // under which it was found, as in a Piece
    bool reshaped;           // as in a Node
    Explanation explanation; // its outcome is HELD only for true
} Inspected;

// For a person, who may give up waiting: once `is_abandoned` is set it ends soon, with a result
// that means nothing. The value borrows as above, and the rest is in `keep`.
Inspected expr_inspect(const Expr *expr, const Evaluation *evaluation,
                       const atomic_bool *is_abandoned, Arena *keep);
