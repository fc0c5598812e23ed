// Where an expression's names come from.
#pragma once

#include "expr/name.h"
#include "value/value.h"

// The first member of whatever provides the names.
typedef struct Scope {
    // Absent where the name has no value here, and then its `text` may be a C string that says why.
    // The result may live in the arena, which the caller may rewind, so a scope must not cache what
    // it builds there.
    Value (*lookup)(const struct Scope *scope, Name name, Arena *arena);
    // Every value of one header of the response, as a list.
    Value (*header_values)(const struct Scope *scope, Slice header, Arena *arena);
    // Whether the text is a secret though it has no mark. May be NULL.
    bool (*is_secret)(const struct Scope *scope, Slice text);
} Scope;
