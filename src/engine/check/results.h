// What one task's steps have captured.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "value/value.h"

// A zeroed one is empty.
typedef struct {
    Arena arena;
    VECTOR(Member) members; // in the order captured; of two with one name, the later counts
    Table latest;           // from a name to its position, once there are many
} Results;

// Keeps a deep copy of the value. The name is borrowed.
void results_add(Results *results, Slice name, Value value);
// Absent where there is none.
Value results_find(const Results *results, Slice name);
// Forgets all but the first so many.
void results_truncate(Results *results, size_t count);
// As a lazy object, in the arena.
Value results_value(const Results *results, Arena *arena);
void results_free(Results *results);
