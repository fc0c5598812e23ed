// The keywords of JSON Schema: the dialects that have each, and how its value is checked and kept.
#pragma once

#include "base/error.h"
#include "schema/compiler.h"

// Where a keyword's value has schemas, which may carry an `$id` or an anchor.
typedef enum { HOLDS_NOTHING, HOLDS_SCHEMA, HOLDS_LIST, HOLDS_SCHEMA_OR_LIST, HOLDS_MAP } Holding;

typedef struct {
    const char *name;
    unsigned dialects; // of Dialect
    TypeSet checks;    // the kinds of value that it can fail
    Holding holds;
    bool (*read)(Compiler *compiler, const Value *value, void *field);
    size_t field; // the offset in Schema of what `read` fills in
} Keyword;

// NULL for a keyword that the dialect lacks, or that only annotates.
const Keyword *keyword_find(Slice name, Dialect dialect);
// Among the keywords that are too long to resemble a word by chance.
Suggestion keyword_nearest(Slice name, Dialect dialect);

// Fails, by name, on a `$schema` that is not supported.
bool keyword_check_dialect(Compiler *compiler, const Value *uri);
