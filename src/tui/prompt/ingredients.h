// The values that an expression starts from. The scrubber cannot know a secret once it is reshaped,
// but it can tell whether one went in.
#pragma once

#include "expr/facts.h"
#include "tui/prompt/subject.h"

typedef struct {
    Slice key, json;
    Slice text;         // of a string or a number
    bool is_credential; // it is one, or holds one, that no key marks
    bool is_unchecked;  // too large to search on every key, or not plain data; `json` is empty
} Ingredient;

typedef struct {
    const Ingredient *items;
    size_t count;
} Ingredients;

// These two borrow nothing but the arena.
Ingredient ingredient_of(Value value, Slice key, Arena *arena);
Ingredients ingredients_gather(Subject *subject, const ExprOutline *anatomy, Arena *arena);

bool ingredient_may_be_secret(const Ingredient *ingredient, Scrubber *scrubber);
// With `only_scalars`, lists and objects do not count.
bool ingredients_may_be_secret(Ingredients ingredients, bool only_scalars, Scrubber *scrubber);
