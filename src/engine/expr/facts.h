// What an expression's form says about it, before anything is evaluated.
#pragma once

#include "expr/node.h"

ExprFacts facts_gather(const Node *root, Slice source, Arena *arena);

// A name with the literal keys and indexes that follow it, or a call that reads from outside.
typedef struct {
    Slice source;   // an expression of its own
    Name name;      // NAME_COUNT for a file
    const char *at; // where the name stands in the expression's source; NULL for a call
    bool in_loop;   // `it` stands for an element there
} Read;

// What an expression is made of, for a front end that shows its value or rewrites it.
typedef struct {
    const Read *reads; // in the order written
    size_t read_count;
    bool is_path;         // it is one read and no more
    bool is_operand;      // it needs no parentheses before an ==
    bool loses_keys;      // its value may hold text apart from the key that it was found under
    bool spells_reshaped; // it compares reshaped text with a string that is written out
} ExprOutline;

ExprOutline facts_outline(const Expr *expr, Arena *arena);
