// Reads text as XML or as HTML, whichever it is.
#pragma once

#include "base/library.h"

#include <libxml/HTMLparser.h>
#include <libxml/xpathInternals.h>

// libxml2, opened on first use: with what it links, it would add a third to every start-up.
// clang-format off
#define LIBXML_FUNCTIONS(X)                                                                        \
    X(xmlInitParser) X(xmlSetExternalEntityLoader) X(xmlSetGenericErrorFunc) X(xmlMemSetup)        \
    X(xmlReadMemory) X(htmlReadMemory) X(htmlTagLookup) X(xmlGetLastError) X(xmlFreeDoc)           \
    X(xmlXPathNewContext) X(xmlXPathFreeContext) X(xmlXPathRegisterNs) X(xmlXPathNsLookup)         \
    X(xmlXPathCtxtCompile) X(xmlXPathFreeCompExpr) X(xmlXPathEval) X(xmlXPathFreeObject)           \
    X(xmlXPathCastToString) X(xmlXPathOrderDocElems) X(xmlResetLastError)                          \
    X(xmlXPathCastNodeToString) X(xmlXPathRegisterFuncLookup) X(xmlXPathFunctionLookup)
// clang-format on

typedef struct {
    LIBXML_FUNCTIONS(LIBRARY_POINTER)
} Libxml;

// Readies it for this thread: it then prints nothing, and reads no file and no URL.
const Libxml *libxml_open(Arena *arena, Error *error);

// HTML is repaired where it is faulty, and XML must be well formed. NULL with an error.
xmlDoc *markup_parse(const Libxml *xml, Slice text, Arena *arena, Error *error);
