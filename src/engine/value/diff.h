// Where two values differ.
#pragma once

#include "value/path.h"

typedef struct {
    const Path *path;
    Value left, right; // absent on the side that lacks the key or index
} Difference;

// Fills in the first `max` differences, deepest paths only and in document order, and returns how
// many there are in all. The paths are in the arena.
size_t diff_values(Value left, Value right, Arena *arena, Difference *differences, size_t max);
