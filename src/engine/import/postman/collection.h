// Reads a collection's JSON, in which nearly anything may be missing, null or of another type.
#pragma once

#include "base/table.h"
#include "value/value.h"

Slice entry_text(Value object, const char *key, Arena *arena);
// A string, or a list of them with `separator` between.
Slice entry_joined(Value parts, char separator, Arena *arena);
bool entry_is(Value object, const char *key, bool truth);
// The objects of a list that are not disabled. Always a list.
Value entry_enabled(Value object, const char *key, Arena *arena);
// Its `key`, or else its `id`.
Slice entry_name(Value entry, Arena *arena);
// The value of the last enabled entry of that name in `object[key]`, which may also be a map.
Value entry_lookup(Value object, const char *key, Slice name, Arena *arena);

typedef struct Level {
    struct Level *outer;
    Value item;
    Table quoted; // the statements that stand in a `todo` already, with the task that has each
} Level;
