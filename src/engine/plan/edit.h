// Small changes to a plan's text, which leave every other byte as it is. Each is made only if the
// new text reads as the old one does but for that change. The edit is in the arena.
#pragma once

#include "base/error.h"

typedef struct {
    Slice task; // its name as written
    uint32_t step;
    Slice expression;
    Slice result;   // if not empty, the expression is captured under this name, and not asserted
    Slice replaced; // if not empty, the assertion whose place it takes
} StepEdit;

typedef struct {
    Slice bytes; // the whole file
    Slice shown; // the last line that changed, without its indentation
    uint32_t line;
} PlanEdit;

bool edit_step(Slice bytes, const StepEdit *change, Arena *arena, PlanEdit *edit, Error *error);

// `task` is a list of one task, in block YAML.
bool edit_add_task(Slice bytes, Slice task, Arena *arena, PlanEdit *edit, Error *error);
// An entry of `env` that reads the environment variable.
bool edit_add_secret(Slice bytes, Slice name, Slice variable, Arena *arena, PlanEdit *edit,
                     Error *error);
