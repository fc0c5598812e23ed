// A compiled expression. It is a chain: a head, and then steps that each act on the value so far,
// their subject. `len(a.b) + 1 > c` is `a`, `.b`, `len`, `+ 1`, `> c`. A chain is named by its last
// node and walked by a loop, so only nesting, which has a limit, takes stack.
#pragma once

#include "expr/expr.h"
#include "schema/schema.h"
#include "value/number.h"
#include "value/pattern.h"

typedef enum {
    // Heads.
    OP_LITERAL,
    OP_NAME,
    OP_IT,
    OP_LIST,
    OP_OBJECT, // its operands are keys and values in turn
    // Steps into a value.
    OP_FIELD,
    OP_INDEX,
    OP_SLICE, // a bound that is left out is a NULL operand
    // Steps whose operand is evaluated for each element.
    OP_WHERE,
    OP_MAP,
    OP_ALL,
    OP_ANY,
    OP_NONE,
    // The other steps.
    OP_CALL, // its subject is the first argument; with no arguments it is a head
    OP_NEGATE,
    OP_ARITHMETIC,
    OP_COMPARE,
    OP_COUNT,
    OP_IN,
    OP_CONTAINS,
    OP_STARTS_WITH,
    OP_ENDS_WITH,
    OP_MATCHES,
    OP_MATCHES_SCHEMA,
    OP_IS,
    OP_NOT,
    OP_AND,
    OP_OR,
} Op;

// The orders of two values for which a comparison holds.
typedef enum {
    RELATION_LESS = 1,
    RELATION_EQUAL = 2,
    RELATION_GREATER = 4,
    RELATION_UNEQUAL = RELATION_LESS | RELATION_GREATER,
} Relation;

typedef struct Function Function;
typedef struct Node Node;

struct Node {
    uint8_t op;   // an Op
    uint8_t name; // the Name of an OP_NAME, or of an OP_FIELD's key
    bool uses_it; // its value depends on the element at hand
    bool varies;  // it comes of uuid() or now(), so no loop shares it between elements
    // Its text may be a part or a variant of a secret, which no scrubber would know.
    bool reshaped;
    bool reads_exchange;     // its value may change from one response of a step to the next
    bool accumulates, grows; // see Accumulators
    uint32_t operand_count;
    // In a head: how a loop's elements share the value of `invariant`, the part of this chain that
    // is the same for them all. From 1; 0 where there is no such part.
    uint32_t memo;
    const Node *invariant;
    Slice text; // the source of the chain up to here
    Node *head, *subject, *next;
    Node **operands;
    union {
        Value literal;
        Slice key;
        NumberOperation operation;
        Relation relation;
        const Schema *schema;
        struct {
            const Function *function;
            const Pattern *pattern; // of a call or an OP_MATCHES, where it is a literal
        };
        struct {
            ValueKind kind;
            bool integer;
        } type;
    };
};

struct Expr {
    const Node *root;
    uint32_t memo_count;
    ExprFacts facts;
};

static inline bool node_is_access(const Node *node) {
    return node->op >= OP_FIELD && node->op <= OP_SLICE;
}

static inline bool node_is_loop(const Node *node) {
    return node->op >= OP_WHERE && node->op <= OP_NONE;
}

static inline bool node_is_literal(const Node *node, ValueKind kind) {
    return node->op == OP_LITERAL && node->literal.kind == kind;
}

// Makes a node of `draft`, with a copy of its operands, and appends it to the chain of its
// subject, if it has one. Each part that a loop need evaluate only once is counted in `memo_count`.
Node *node_add(Node draft, Arena *arena, uint32_t *memo_count);

// An early test is a `responses all (…)` or `responses none (…)` that can be tried on each response
// as it arrives. One that passes all those of its step need not keep its body.

bool node_is_early_test(const Node *node);
