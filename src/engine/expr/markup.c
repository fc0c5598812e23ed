#include "expr/markup.h"

#include "base/text.h"

#include <ctype.h>

static bool starts_caseless(Slice text, Slice prefix) {
    return slice_equal_caseless(slice_take(text, prefix.len), prefix);
}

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
    text = slice_trim(slice_skip(text, starts_caseless(text, doctype) ? doctype.len : 1));
    size_t len = 0;
    while (len < text.len && !isspace((unsigned char)text.data[len]) &&
           !strchr("/>", text.data[len]))
        len++;
    return slice_take(text, len);
}

xmlDoc *markup_parse(const Libxml *xml, Slice text, Arena *arena, Error *error) {
    // Text that was converted still declares the charset that it came in.
    bool is_utf8 = text_is_utf8(text);
    const char *encoding = is_utf8 ? "UTF-8" : NULL;
    int options = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_COMPACT |
                  (is_utf8 ? XML_PARSE_IGNORE_ENC : 0);
    text = is_utf8 ? slice_trim(text_skip_bom(text)) : text;
    Slice root = root_name(text);
    if (is_utf8 && !root.len) {
        error_set(error, arena, "the text is neither XML nor HTML");
        return NULL;
    }
    xmlDoc *document = NULL;
    // libxml2 bounds what entities expand to only where it substitutes them as it parses.
    if (!slice_equal_caseless(root, SLICE("html")))
        document = xml->xmlReadMemory(text.data, (int)text.len, NULL, encoding,
                                      options | XML_PARSE_NOENT | XML_PARSE_NOCDATA);
    if (!document && xml->htmlTagLookup((const xmlChar *)arena_copy(arena, root).data) &&
        (slice_equal_caseless(root, SLICE("html")) || !slice_starts_with(text, SLICE("<?xml"))))
        document = xml->htmlReadMemory(text.data, (int)text.len, NULL, encoding, options);
    if (!document) {
        const xmlError *fault = xml->xmlGetLastError();
        error_set(error, arena, "the text is not well-formed XML, or is past a limit, at line %d",
                  fault ? fault->line : 1);
    }
    return document;
}
