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
    void *document; // libxml2's
} XpathCache;

void xpath_cache_free(XpathCache *cache);

typedef enum {
    // The text of the one node, absent where there is none, or the path's own string, number or
    // boolean. Several nodes are an error.
    XPATH_WANT_ONE,
    XPATH_WANT_ALL, // a list with the text of each node
} XpathWant;

// A name in the path has the document's own prefix, or has none and matches in any namespace.
bool xpath_find(XpathCache *cache, Slice text, Slice path, XpathWant want, Arena *arena,
                Value *found, Error *error);
