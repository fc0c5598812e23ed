// Finds text in the keys and values of a tree, folded or not, as they are shown.
#pragma once

#include "tui/body/tree.h"

// As RowsType's `find`. It unfolds the way to the match.
bool tree_search(Tree *tree, Spot *spot, Slice query, SearchDirection direction);
// The same for the very last match, which may be folded away below the last row.
bool tree_search_last(Tree *tree, Spot *spot, Slice query);
