#include "expr/xpath.h"

#include "expr/markup.h"

#include <math.h>

enum { MAX_OPERATIONS = 50000000 };

static const char *fault_words(const xmlXPathContext *context) {
    switch (context->lastError.code - XML_XPATH_EXPRESSION_OK) {
    case XPATH_UNDEF_PREFIX_ERROR:
        return "the XPath has a prefix that the document does not declare";
    case XPATH_UNKNOWN_FUNC_ERROR:
        return "the XPath calls a function that XPath 1.0 does not have";
    case XPATH_OP_LIMIT_EXCEEDED:
        return "the XPath reached its limit of 50 million steps";
    default:
        return "the path is not valid XPath 1.0";
    }
}

static xmlXPathContext *new_context(const Libxml *xml, xmlDoc *document) {
    xmlXPathContext *context = xml->xmlXPathNewContext(document);
    context->node = (xmlNode *)document;
    context->opLimit = MAX_OPERATIONS;
    return context;
}

bool xpath_check(Slice path, Arena *arena, Error *error) {
    const Libxml *xml = libxml_open(arena, error);
    if (!xml)
        return false;
    xmlXPathContext *context = new_context(xml, NULL);
    xmlXPathCompExpr *compiled =
        xml->xmlXPathCtxtCompile(context, (const xmlChar *)arena_copy(arena, path).data);
    bool is_valid = compiled || error_set(error, arena, "%s", fault_words(context));
    xml->xmlXPathFreeCompExpr(compiled);
    xml->xmlXPathFreeContext(context);
    return is_valid;
}

// In document order. NULL after the last.
static xmlNode *next_node(xmlNode *node) {
    if (node->type == XML_ELEMENT_NODE && node->children)
        return node->children;
    while (node && !node->next)
        node = node->parent;
    return node ? node->next : NULL;
}

// XPath 1.0 has no default namespace, so //title would miss the title of an Atom feed. Elements
// with no prefix therefore leave theirs, unless the path asks for it.
static void adopt_namespaces(const Libxml *xml, xmlXPathContext *context, bool keeps_default) {
    for (xmlNode *node = context->doc->children; node; node = next_node(node)) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        for (const xmlNs *it = node->nsDef; it; it = it->next) {
            if (it->prefix && !xml->xmlXPathNsLookup(context, it->prefix))
                xml->xmlXPathRegisterNs(context, it->prefix, it->href);
        }
        if (node->ns && !node->ns->prefix && !keeps_default)
            node->ns = NULL;
    }
}

// XPath's numbers are binary floats, of which 15 digits are sure.
static Value number_value(double number, Arena *arena) {
    if (!isfinite(number))
        return value_of_kind(VALUE_ABSENT);
    bool is_whole = number == trunc(number) && fabs(number) <= 0x1p53;
    return is_whole ? value_integer(arena, (int64_t)number)
                    : value_of_text(VALUE_NUMBER, arena_format(arena, "%.15g", number));
}

static Value result_value(const Libxml *xml, xmlXPathObject *result, Arena *arena) {
    if (result->type == XPATH_BOOLEAN)
        return value_boolean(result->boolval);
    if (result->type == XPATH_NUMBER)
        return number_value(result->floatval, arena);
    if (result->type == XPATH_NODESET && xmlXPathNodeSetIsEmpty(result->nodesetval))
        return value_of_kind(VALUE_ABSENT);
    xmlChar *text = xml->xmlXPathCastToString(result);
    Value value = value_string(arena_copy(arena, slice_of((const char *)text)));
    free(text);
    return value;
}

void xpath_cache_free(XpathCache *cache) {
    // Where there is a document the library is open, so nothing is written to the arena.
    if (cache->document)
        libxml_open(&(Arena){0}, &(Error){0})->xmlFreeDoc(cache->document);
    buffer_free(&cache->text);
    cache->document = NULL;
}

// The text is compared and copied, since another may come to lie at its address.
static bool fill_cache(const Libxml *xml, XpathCache *cache, Slice text, bool keeps_default,
                       Arena *arena, Error *error) {
    if (cache->document && cache->keeps_default_namespace == keeps_default &&
        slice_equal(buffer_slice(&cache->text), text))
        return true;
    xpath_cache_free(cache);
    cache->document = markup_parse(xml, text, arena, error);
    if (!cache->document)
        return false;
    xml->xmlXPathOrderDocElems(cache->document);
    buffer_append(&cache->text, text);
    cache->keeps_default_namespace = keeps_default;
    return true;
}

bool xpath_find(XpathCache *cache, Slice text, Slice path, Arena *arena, Value *found,
                Error *error) {
    const Libxml *xml = libxml_open(arena, error);
    bool keeps_default = slice_contains(path, SLICE("namespace-uri"));
    if (!xml || !fill_cache(xml, cache, text, keeps_default, arena, error))
        return false;
    xmlXPathContext *context = new_context(xml, cache->document);
    adopt_namespaces(xml, context, keeps_default);
    xmlXPathObject *result =
        xml->xmlXPathEval((const xmlChar *)arena_copy(arena, path).data, context);
    bool is_evaluated = result || error_set(error, arena, "%s", fault_words(context));
    if (result)
        *found = result_value(xml, result, arena);
    xml->xmlXPathFreeObject(result);
    xml->xmlXPathFreeContext(context);
    return is_evaluated;
}
