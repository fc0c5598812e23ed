// XPath 1.0 reads a name with no prefix as one in no namespace, so //Fault would miss soap:Fault.
#pragma once

#include "base/arena.h"

// What a document's names are like. Each takes a slower test than the one before.
typedef enum {
    XPATH_NAMES_PLAIN,
    XPATH_NAMES_IN_NAMESPACES,
    XPATH_NAMES_UNDECLARED, // a prefix that is not declared stays a part of the local name
} XpathNames;

// The path as a C string, rewritten so that a name with no prefix matches in any namespace.
const char *xpath_names_widen(Slice path, XpathNames names, Arena *arena);
