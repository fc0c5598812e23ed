// "Did you mean": the known name nearest to one that is not known.
#pragma once

#include "base/arena.h"

// Start with `(Suggestion){.typed = name}` and offer each known name.
typedef struct {
    Slice typed;
    Slice best; // empty while nothing is near enough
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, Slice known);

// The same for names that differ only in case, - and _.
Slice suggestion_fold(Slice name, Arena *arena);

// `; did you mean "best"?`, or "" where there is none.
const char *suggestion_words(const Suggestion *suggestion, Arena *arena);
