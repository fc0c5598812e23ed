// Bounds a value that is built of others. Its parts may be shared, so it can be small in memory and
// still take for ever to copy, compare or write.
#pragma once

#include "value/value.h"

typedef enum { LIMIT_SHAPE, LIMIT_SHAPE_AND_TEXT } ValueLimits;

// The limit that the value is over, such as "10 million values", or NULL. A lazy value counts as
// one. It takes no longer than the limits allow.
const char *value_limits_exceeded(Value value, ValueLimits measure);
