// Whether one object is part of another. At any depth the whole may have more keys; lists must be
// of one length, and are compared element by element.
#pragma once

#include "value/diff.h"

// As diff_values, with the whole on the left. With `max` 0 it stops counting at the first. Where
// the first is a key that the whole lacks, `meant` gets any of which it is a likely typo.
size_t subset_differences(Value whole, Value part, Arena *arena, Difference *differences,
                          size_t max, Slice *meant);
