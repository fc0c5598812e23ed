// XPath 1.0 on XML or HTML. Errors are in the arena, and quote nothing from the document.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "value/value.h"

// Whether the path is well formed.
bool xpath_check(Slice path, Arena *arena, Error *error);

// The document that was parsed last, so that several paths into one text parse it once. A zeroed
// one is empty. One thread at a time uses it.
typedef struct XpathCache {
    Buffer text;
    bool keeps_default_namespace;
    void *document; // libxml2's
} XpathCache;

void xpath_cache_free(XpathCache *cache);

// The text of the first node, absent where there is none, or the path's own string, number or
// boolean. The path names elements as the document writes them, with its prefixes or without.
bool xpath_find(XpathCache *cache, Slice text, Slice path, Arena *arena, Value *found,
                Error *error);
