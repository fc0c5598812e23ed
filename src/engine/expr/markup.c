#include "expr/markup.h"

#include "base/memory.h"
#include "base/text.h"

#define LIBXML_FUNCTION(name) LIBRARY_FUNCTION(Libxml, name)

static Libxml libxml;

static xmlParserInputPtr load_nothing(const char *url, const char *id, xmlParserCtxtPtr parser) {
    (void)url;
    (void)id;
    (void)parser;
    return NULL;
}

static void print_nothing(void *context, const char *format, ...) {
    (void)context;
    (void)format;
}

static void prepare(void) {
    libxml.xmlMemSetup(free, memory_alloc, memory_resize, memory_copy_text);
    libxml.xmlInitParser();
    libxml.xmlSetExternalEntityLoader(load_nothing);
}

const Libxml *libxml_open(Arena *arena, Error *error) {
    static const LibraryFunction functions[] = {LIBXML_FUNCTIONS(LIBXML_FUNCTION){0}};
    static Library library = {.file = LIBXML_VERSION >= 21400 ? "libxml2.so.16" : "libxml2.so.2",
                              .package = LIBXML_VERSION >= 21400 ? "libxml2-16" : "libxml2",
                              .table = &libxml,
                              .functions = functions,
                              .prepare = prepare};
    if (!library_open(&library, arena, error))
        return NULL;
    libxml.xmlSetGenericErrorFunc(NULL, print_nothing);
    return &libxml;
}

enum { MAX_ATTRIBUTES = 1000 };

// The name in the doctype, or else that of the first element. Empty where there is neither.
static Slice root_name(Slice text) {
    const Slice doctype = SLICE("<!doctype ");
    for (text = slice_trim(text);
         slice_starts_with(text, SLICE("<?")) || slice_starts_with(text, SLICE("<!--"));) {
        Slice end = text.data[1] == '?' ? SLICE(">") : SLICE("-->");
        text = slice_trim(slice_skip(slice_skip(text, slice_find(text, end)), end.len));
    }
    if (!slice_starts_with(text, SLICE("<")))
        return SLICE("");
    text =
        slice_trim(slice_skip(text, slice_starts_with_caseless(text, doctype) ? doctype.len : 1));
    size_t len = 0;
    while (len < text.len && !ascii_is_space(text.data[len]) && !strchr("/>", text.data[len]))
        len++;
    return slice_take(text, len);
}

// The attributes that follow a <, as far as they are in quotes.
static size_t count_attributes(Slice tag) {
    size_t count = 0;
    for (size_t i = 0; i < tag.len && tag.data[i] != '>'; i++) {
        char c = tag.data[i];
        const char *end =
            c == '"' || c == '\'' ? memchr(tag.data + i + 1, c, tag.len - i - 1) : NULL;
        if (end) {
            i = (size_t)(end - tag.data);
            count++;
        } else if (ascii_is_one_of(c, ";,()[]{}!?")) { // a comment, CDATA or a script
            break;
        }
    }
    return count;
}

// libxml2 compares each attribute with all those before it.
static bool has_too_many_attributes(Slice text) {
    while (text.len) {
        Slice tag = slice_split(&text, '<');
        if (tag.len > MAX_ATTRIBUTES && count_attributes(tag) > MAX_ATTRIBUTES)
            return true;
    }
    return false;
}

// Text that was converted to UTF-8 still declares the charset that it came in.
static xmlDoc *read_with(const Libxml *xml, __typeof__(xmlReadMemory) *read, Slice text,
                         int options) {
    bool is_utf8 = text_is_utf8(text);
    options |= XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_COMPACT |
               (is_utf8 ? XML_PARSE_IGNORE_ENC : 0);
    xml->xmlResetLastError();
    return read(text.data, (int)text.len, NULL, is_utf8 ? "UTF-8" : NULL, options);
}

static xmlDoc *parse_html(const Libxml *xml, Slice text, Arena *arena, Error *error) {
    xmlDoc *document = read_with(xml, xml->htmlReadMemory, text, 0);
    const xmlError *fault = xml->xmlGetLastError();
    // At a limit the parser stops, and gives what it has as if that were all.
    if (document && (!fault || fault->level != XML_ERR_FATAL))
        return document;
    xml->xmlFreeDoc(document);
    error_set(error, arena,
              "the HTML is nested past the limit of 256 levels, or cannot be decoded");
    return NULL;
}

xmlDoc *markup_parse(const Libxml *xml, Slice text, Arena *arena, Error *error) {
    bool is_utf8 = text_is_utf8(text);
    text = is_utf8 ? slice_trim(text_skip_bom(text)) : text;
    Slice root = root_name(text);
    if (is_utf8 && !root.len) {
        error_set(error, arena, "the text is neither XML nor HTML");
        return NULL;
    }
    if (has_too_many_attributes(text)) {
        error_set(error, arena, "an element is over the limit of 1,000 attributes");
        return NULL;
    }
    if (slice_is_caseless(root, "html"))
        return parse_html(xml, text, arena, error);
    // libxml2 bounds what entities expand to only where it substitutes them as it parses.
    xmlDoc *document =
        read_with(xml, xml->xmlReadMemory, text, XML_PARSE_NOENT | XML_PARSE_NOCDATA);
    if (document)
        return document;
    if (!slice_starts_with(text, SLICE("<?xml")) &&
        xml->htmlTagLookup((const xmlChar *)arena_copy(arena, root).data))
        return parse_html(xml, text, arena, error);
    const xmlError *fault = xml->xmlGetLastError();
    error_set(error, arena, "the text is not well-formed XML, or is past a limit, at line %d",
              fault ? fault->line : 1);
    return NULL;
}
