// A value that owns its memory, with a count of references that any thread may take or drop.
#pragma once

#include "value/value.h"

typedef struct SharedValue SharedValue;

// A deep copy, whose first reference is the arena's.
SharedValue *shared_value_new(Value value, Arena *holder);
// The value, which now lasts at least as long as the arena. Absent for NULL.
Value shared_value_hold(SharedValue *shared, Arena *holder);
