// XPath 1.0 on XML or HTML. Errors are in the arena, and quote nothing from the document.
#pragma once

#include "base/error.h"
#include "value/value.h"

// Whether the path is well formed.
bool xpath_check(Slice path, Arena *arena, Error *error);

// The text of the first node, absent where there is none, or the path's own string, number or
// boolean. The path names elements as the document writes them, with its prefixes or without.
bool xpath_find(Slice text, Slice path, Arena *arena, Value *found, Error *error);
