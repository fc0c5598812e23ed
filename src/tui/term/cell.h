// How text takes up the terminal, and how a search matches it. Any bytes are text here: what is not
// a printable character is shown as an escape, and without UTF-8 so is all that ASCII lacks.
#pragma once

#include "base/slice.h"

#include <wchar.h>

enum { CELL_MAX_CHARACTERS = 12 };

// One character of a text, as it is drawn.
typedef struct {
    size_t size; // the bytes that it takes of the text
    int width;   // in columns; 0 for a mark that combines with the character before it
    bool is_escape;
    int count;
    wchar_t shown[CELL_MAX_CHARACTERS];
} Cell;

// Takes the character set from the locale.
void cell_use_locale(void);
bool cell_has_unicode(void);

// The first of a text that is not empty.
Cell cell_first(Slice text);
// The columns of a text, counted only until they pass `max`.
int cell_width(Slice text, int max);
// As much of the start of a text as fits in `width` columns.
Slice cell_fit(Slice text, int width);

// Takes a line of at most `width` columns off a text that is not empty, ending it at a space where
// it can. It takes at least one character.
Slice cell_wrap_words(Slice *rest, int width);

// One of two spellings of a symbol.
static inline const char *cell_symbol(const char *unicode, const char *ascii) {
    return cell_has_unicode() ? unicode : ascii;
}

// How the explorer matches what was typed after /: without case, unless it holds a capital.

typedef enum { SEARCH_BACK = -1, SEARCH_HERE = 0, SEARCH_ON = 1 } SearchDirection;

// The offset of the first occurrence, or SLICE_NOT_FOUND. An empty query matches nothing.
size_t search_find(Slice text, Slice query);

static inline bool search_matches(Slice text, Slice query) {
    return search_find(text, query) != SLICE_NOT_FOUND;
}
