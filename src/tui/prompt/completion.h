// What the word before the cursor may become: a name, a function, an operator or a key.
#pragma once

#include "tui/prompt/prompt_scope.h"

enum { COMPLETION_MOST_LISTED = 40 };

typedef struct {
    Slice words[COMPLETION_MOST_LISTED]; // the first of the candidates
    size_t count;                        // of them all
    size_t start;                        // Tab replaces the text from here to the cursor
    Slice replacement;                   // empty where it would add nothing
} Completion;

// It borrows from the arena and the scope.
Completion completion_find(PromptScope *scope, Slice before_cursor, Arena *arena);
