// PCRE2 regular expressions over UTF-8, unanchored, with a bound on the work of one match.
#pragma once

#include "base/error.h"

#include <stdatomic.h>

typedef struct Pattern Pattern;

typedef enum {
    PATTERN_PCRE,
    PATTERN_ECMA, // as JSON Schema reads one
} PatternDialect;

typedef enum { PATTERN_NO_MATCH, PATTERN_MATCH, PATTERN_GAVE_UP } PatternResult;

// Lives as long as the arena. NULL on a fault, whose column is its place in `source`.
const Pattern *pattern_compile(Slice source, PatternDialect dialect, Arena *arena, Error *error);
size_t pattern_group_count(const Pattern *pattern);

// Matches on this thread give up once the flag is set, until it is replaced. Accepts NULL.
void pattern_give_up_on(const atomic_bool *flag);

// Safe from any thread, and on invalid UTF-8. `group`, if not NULL, gets group 1 of the first
// match; its `data` is NULL if that group took no part.
PatternResult pattern_match(const Pattern *pattern, Slice subject, Slice *group);
