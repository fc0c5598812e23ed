// Adds an assertion to a step in a plan's text, and changes no other byte.
#pragma once

#include "base/error.h"

typedef struct {
    Slice task; // its name as written
    uint32_t step;
    Slice assertion;
} AssertionTarget;

typedef struct {
    Slice bytes; // the whole file
    Slice shown; // the line that holds the assertion, without its indentation
    uint32_t line;
} AssertionEdit;

// The edit is in the arena. It is made only if the new text reads as the old one does, but for this
// one assertion in this one step.
bool edit_add_assertion(Slice bytes, const AssertionTarget *target, Arena *arena,
                        AssertionEdit *edit, Error *error);
