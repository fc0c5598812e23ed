// The members of an object: finding one by its key, and finding a key that stands twice.
#pragma once

#include "value/value.h"

// The position of the first member whose key an earlier one has, or `count` if there is none.
// In that case `object`, unless it is NULL, gets a copy of the members, indexed if they are many.
size_t object_build(const Member *members, size_t count, Arena *arena, Value *object);

// NULL if the object has no such key.
const Member *object_find(Value object, Slice key);
