// How the rows of a tree look.
#pragma once

#include "tui/body/tree.h"

// It borrows the value's parts and the lens, and is freed as its `rows`.
Tree *tree_rows_new(const Lens *lens, Value value);
