// How the explorer matches what was typed after /: without case, unless it holds a capital.
#pragma once

#include "base/slice.h"

typedef enum { SEARCH_BACK = -1, SEARCH_HERE = 0, SEARCH_ON = 1 } SearchDirection;

// The offset of the first occurrence, or SLICE_NOT_FOUND. An empty query matches nothing.
size_t search_find(Slice text, Slice query);

static inline bool search_matches(Slice text, Slice query) {
    return search_find(text, query) != SLICE_NOT_FOUND;
}
