// The values of `format` that are asserted.
#pragma once

#include "value/value.h"

typedef struct {
    const char *name;
    ValueKind kind; // values of any other kind pass
    bool (*accepts)(Slice text);
    const char *words; // completes "must be"
} Format;

// NULL for a format that only annotates.
const Format *format_find(Slice name);
// The one whose name differs from this only in letter case, `-` and `_`; or NULL.
const Format *format_find_alike(Slice name, Arena *arena);
