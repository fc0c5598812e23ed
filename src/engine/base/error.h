// Why something could not be done, and where.
#pragma once

#include "base/arena.h"

typedef struct {
    Slice message;         // lower case, no full stop: the cause and, where there is one, the cure
    Slice file;            // empty where the caller knows the file
    uint32_t line, column; // from 1; 0 where unknown
} Error;

// Sets the message, in the arena, and clears the place. Returns false, for `return error_set(…)`.
__attribute__((format(printf, 3, 4))) bool error_set(Error *error, Arena *arena, const char *format,
                                                     ...);

// Sets the line, and the column in characters, to those of whatever follows `before`.
void error_locate(Error *error, Slice before);

// "Did you mean": the known name nearest to one that is not known.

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
