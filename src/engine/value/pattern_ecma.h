// The escapes of an ECMA-262 regular expression that PCRE2 reads otherwise, or not at all.
#pragma once

#include "base/buffer.h"

// Appends `source` as PCRE2 spells it. It stops where `out` would grow past `max` bytes, and
// returns how much of the source it read, which leads from a place in the result back to the
// source.
size_t pattern_ecma_translate(Buffer *out, Slice source, size_t max);
