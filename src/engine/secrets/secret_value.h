// Marks on values that follow a secret through a plan's expressions, templates and results.
#pragma once

#include "secrets/secret_name.h"

// These two return a copy where a part must be marked, and never lower a mark.

// Each string in it is a secret from `min_size` bytes on, and below that only holds one.
Value secret_value_mark(Value value, size_t min_size, Arena *arena);
// What its name, if that is a secret's, makes secret in it.
Value secret_value_under(Slice name, Value value, Arena *arena);

// Whether some part of it is marked, or stands under a secret's name.
bool secret_value_is_within(Value value);
