// Names joined for a message: "a", "a and b", "a, b and c".
#pragma once

#include "base/arena.h"

enum { PHRASE_MAX_NAMES = 12 };

// A zeroed one is empty. Names past PHRASE_MAX_NAMES are only counted.
typedef struct {
    Slice names[PHRASE_MAX_NAMES];
    size_t count;
} Phrase;

void phrase_add(Phrase *phrase, Slice name);
// `conjunction` is "and" or "or".
const char *phrase_words(const Phrase *phrase, const char *conjunction, Arena *arena);
