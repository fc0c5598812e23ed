// The assertion that an expression stands for: itself if it is a test, and else `it == its value`.
// In a step that repeats, one about a single response becomes one about all, or any, of them.
#pragma once

#include "tui/prompt/ingredients.h"

typedef struct {
    Slice text;         // empty where there is none
    Slice refusal;      // and why
    Ingredient literal; // the value that it spells out; its `json` is empty for none
    bool holds;
} Proposal;

// It lives in the arena.
Proposal proposal_make(Subject *subject, const Expr *expr, const Inspected *probe, Arena *arena);
