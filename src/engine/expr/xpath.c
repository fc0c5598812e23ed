#include "expr/xpath.h"

#include "expr/evaluator.h"
#include "expr/markup.h"

#include <math.h>

// XPath 1.0 reads a name with no prefix as one in no namespace, so //Fault would miss soap:Fault.
// This is what a document's names are like. Each takes a slower test than the one before.
typedef enum {
    XPATH_NAMES_PLAIN,
    XPATH_NAMES_IN_NAMESPACES,
    XPATH_NAMES_UNDECLARED, // a prefix that is not declared stays a part of the local name
} XpathNames;

static bool starts_name(char c) {
    return ascii_is_letter(c) || c == '_' || (uint8_t)c >= 0x80;
}

static size_t name_length(Slice text) {
    size_t len = 0;
    while (len < text.len && (starts_name(text.data[len]) || ascii_is_digit(text.data[len]) ||
                              ascii_is_one_of(text.data[len], "-.")))
        len++;
    return len;
}

// A string, a name with its prefix, or else one character.
static Slice first_token(Slice path) {
    char first = path.data[0];
    if (first == '"' || first == '\'')
        return slice_take(path, 2 + slice_find(slice_skip(path, 1), slice_take(path, 1)));
    if (!starts_name(first))
        return slice_take(path, 1);
    size_t len = name_length(path);
    Slice rest = slice_skip(path, len);
    if (slice_starts_with(rest, SLICE(":*")))
        len += 2;
    else if (slice_starts_with(rest, SLICE(":")) && !slice_starts_with(rest, SLICE("::")))
        len += 1 + name_length(slice_skip(rest, 1));
    return slice_take(path, len);
}

// By section 3.7 of the standard, which tells the element `div` from the operator.
static bool is_followed_by_operand(Slice token, bool is_operand) {
    char first = token.data[0];
    if (first == '*' || starts_name(first))
        return !is_operand && first != 'e' && first != 'E'; // libxml2 takes 1e3 as a number
    return ascii_is_space(first) ? is_operand : ascii_is_one_of(first, "@:([,/|+-=!<>");
}

// As opposed to a function, an axis or a name with a prefix.
static bool is_bare_name(Slice token, Slice rest) {
    rest = slice_trim(rest);
    return starts_name(token.data[0]) && !slice_contains(token, SLICE(":")) &&
           !slice_starts_with(rest, SLICE("(")) && !slice_starts_with(rest, SLICE("::"));
}

// The path as a C string, rewritten so that a name with no prefix matches in any namespace.
static const char *xpath_names_widen(Slice path, XpathNames names, Arena *arena) {
    Buffer wide = {0};
    for (bool is_operand = true; path.len;) {
        Slice token = first_token(path);
        path = slice_skip(path, token.len);
        if (names == XPATH_NAMES_PLAIN || !is_operand || !is_bare_name(token, path))
            buffer_append(&wide, token);
        else if (names == XPATH_NAMES_IN_NAMESPACES)
            buffer_format(&wide, "*[local-name()='%.*s']", SLICE_ARG(token));
        else
            buffer_format(&wide, "*[local-name()='%.*s' or substring-after(name(),':')='%.*s']",
                          SLICE_ARG(token), SLICE_ARG(token));
        is_operand = is_followed_by_operand(token, is_operand);
    }
    return buffer_finish(&wide, arena).data;
}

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

static XpathNames widest(XpathNames names, const xmlNs *space, const xmlChar *name) {
    if (strchr((const char *)name, ':'))
        return XPATH_NAMES_UNDECLARED;
    return space && names == XPATH_NAMES_PLAIN ? XPATH_NAMES_IN_NAMESPACES : names;
}

// Lets the path use the document's prefixes.
static XpathNames adopt_namespaces(const Libxml *xml, xmlXPathContext *context) {
    XpathNames names = XPATH_NAMES_PLAIN;
    if (context->doc->type == XML_HTML_DOCUMENT_NODE)
        return names;
    for (xmlNode *node = context->doc->children; node; node = next_node(node)) {
        if (node->type != XML_ELEMENT_NODE)
            continue;
        for (const xmlNs *it = node->nsDef; it; it = it->next) {
            if (it->prefix && !xml->xmlXPathNsLookup(context, it->prefix))
                xml->xmlXPathRegisterNs(context, it->prefix, it->href);
        }
        names = widest(names, node->ns, node->name);
        for (const xmlAttr *it = node->properties; it; it = it->next)
            names = widest(names, it->ns, it->name);
    }
    return names;
}

// One evaluation of a path.
typedef struct {
    const Libxml *xml;
    int most_nodes; // that stood where one text was wanted
} Search;

static int count_nodes(const xmlXPathObject *object) {
    return object->type == XPATH_NODESET ? xmlXPathNodeSetGetLength(object->nodesetval) : 0;
}

static void want_one(Search *search, const xmlXPathObject *object) {
    if (count_nodes(object) > search->most_nodes)
        search->most_nodes = count_nodes(object);
}

// contains(//Key, "x") would look at the first Key alone. A predicate keeps XPath's own
// rule, on which idioms such as [contains(text(), "x")] rely.
static void call_text_function(xmlXPathParserContext *parser, int argument_count) {
    xmlXPathContext *context = parser->context;
    Search *search = context->funcLookupData;
    for (int i = 1; context->node == (xmlNode *)context->doc && i <= argument_count; i++)
        want_one(search, parser->valueTab[parser->valueNr - i]);
    xmlXPathFuncLookupFunc own = context->funcLookupFunc;
    context->funcLookupFunc = NULL;
    xmlXPathFunction standard = search->xml->xmlXPathFunctionLookup(context, context->function);
    context->funcLookupFunc = own;
    standard(parser, argument_count);
}

static xmlXPathFunction find_text_function(void *search, const xmlChar *name, const xmlChar *uri) {
    static const char functions[] = "string number concat contains starts-with substring "
                                    "substring-before substring-after string-length "
                                    "normalize-space translate";
    (void)search;
    return !uri && slice_is_among(slice_of((const char *)name), functions) ? call_text_function
                                                                           : NULL;
}

// XPath's numbers are binary floats, of which 15 digits are sure.
static Value number_value(double number, Arena *arena) {
    if (!isfinite(number))
        return value_of_kind(VALUE_ABSENT);
    bool is_whole = number == trunc(number) && fabs(number) <= 0x1p53;
    return is_whole ? value_integer(arena, (int64_t)number)
                    : value_of_text(VALUE_NUMBER, arena_format(arena, "%.15g", number));
}

static Value take_text(xmlChar *text, Arena *arena) {
    Value value = value_string(arena_copy(arena, slice_of((const char *)text)));
    free(text);
    return value;
}

static Value single_value(const Libxml *xml, xmlXPathObject *result, Arena *arena) {
    if (result->type == XPATH_BOOLEAN)
        return value_boolean(result->boolval);
    if (result->type == XPATH_NUMBER)
        return number_value(result->floatval, arena);
    if (result->type == XPATH_NODESET && count_nodes(result) == 0)
        return value_of_kind(VALUE_ABSENT);
    return take_text(xml->xmlXPathCastToString(result), arena);
}

static bool list_texts(const Libxml *xml, const xmlXPathObject *result, Arena *arena, Value *list,
                       Error *error) {
    if (result->type != XPATH_NODESET)
        return error_set(error, arena, "the path gives one value and no nodes; use xpath");
    size_t count = (size_t)count_nodes(result), size = 0;
    Value *texts = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        texts[i] = take_text(xml->xmlXPathCastNodeToString(result->nodesetval->nodeTab[i]), arena);
        size += texts[i].len;
        if (size > EVALUATOR_MAX_TEXT)
            return error_set(error, arena, "the result is over the limit of %d MiB",
                             EVALUATOR_MAX_TEXT_MIB);
    }
    *list = value_list(texts, count);
    return true;
}

static bool read_result(Search *search, xmlXPathObject *result, XpathWant want, Arena *arena,
                        Value *found, Error *error) {
    if (want == XPATH_WANT_ONE)
        want_one(search, result);
    if (search->most_nodes > 1)
        return error_set(error, arena,
                         "%d nodes match; use xpathAll for a list of them, or pick one, as in "
                         "(//a)[1]",
                         search->most_nodes);
    if (want == XPATH_WANT_ALL)
        return list_texts(search->xml, result, arena, found, error);
    *found = single_value(search->xml, result, arena);
    return true;
}

void xpath_cache_free(XpathCache *cache) {
    // Where there is a document the library is open, so nothing is written to the arena.
    if (cache->document)
        libxml_open(&(Arena){0}, &(Error){0})->xmlFreeDoc(cache->document);
    buffer_free(&cache->text);
    cache->document = NULL;
}

// The text is compared and copied, since another may come to lie at its address.
static bool fill_cache(const Libxml *xml, XpathCache *cache, Slice text, Arena *arena,
                       Error *error) {
    if (cache->document && slice_equal(buffer_slice(&cache->text), text))
        return true;
    xpath_cache_free(cache);
    cache->document = markup_parse(xml, text, arena, error);
    if (!cache->document)
        return false;
    xml->xmlXPathOrderDocElems(cache->document);
    buffer_append(&cache->text, text);
    return true;
}

bool xpath_find(XpathCache *cache, Slice text, Slice path, XpathWant want, Arena *arena,
                Value *found, Error *error) {
    const Libxml *xml = libxml_open(arena, error);
    if (!xml || !fill_cache(xml, cache, text, arena, error))
        return false;
    Search search = {.xml = xml};
    xmlXPathContext *context = new_context(xml, cache->document);
    xml->xmlXPathRegisterFuncLookup(context, find_text_function, &search);
    const char *wide = xpath_names_widen(path, adopt_namespaces(xml, context), arena);
    xmlXPathObject *result = xml->xmlXPathEval((const xmlChar *)wide, context);
    bool is_evaluated = result ? read_result(&search, result, want, arena, found, error)
                               : error_set(error, arena, "%s", fault_words(context));
    xml->xmlXPathFreeObject(result);
    xml->xmlXPathFreeContext(context);
    return is_evaluated;
}
