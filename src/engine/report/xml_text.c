#include "report/xml_text.h"

#include "base/text.h"

static bool is_plain(char byte) {
    return byte >= ' ' && byte <= '~' && byte != '&' && byte != '<' && byte != '>' && byte != '"';
}

// Writes the first character, and returns its size.
static size_t write_special(Buffer *out, Slice text, bool in_attribute) {
    char escape[TEXT_MAX_ESCAPE];
    TextCharacter character = text_first_character(text, escape);
    char first = text.data[0];
    if (first == '&')
        buffer_append_text(out, "&amp;");
    else if (first == '<' || first == '>')
        buffer_append_text(out, first == '<' ? "&lt;" : "&gt;");
    else if (first == '"' && in_attribute)
        buffer_append_text(out, "&quot;");
    else if (character.escape_len && (first != '\n' || in_attribute))
        buffer_append(out, (Slice){escape, character.escape_len});
    else if (character.code == 0xfffe || character.code == 0xffff)
        buffer_format(out, "\\u%x", character.code);
    else
        buffer_append(out, slice_take(text, character.size));
    return character.size;
}

static void write_escaped(Buffer *out, Slice text, bool in_attribute) {
    while (text.len) {
        size_t plain = 0;
        while (plain < text.len && is_plain(text.data[plain]))
            plain++;
        buffer_append(out, slice_take(text, plain));
        text = slice_skip(text, plain);
        if (text.len)
            text = slice_skip(text, write_special(out, text, in_attribute));
    }
}

void xml_text_write(Buffer *out, Slice text) {
    write_escaped(out, text, false);
}

void xml_text_write_attribute(Buffer *out, const char *name, Slice value) {
    buffer_append_byte(out, ' ');
    buffer_append_text(out, name);
    buffer_append_text(out, "=\"");
    write_escaped(out, value, true);
    buffer_append_byte(out, '"');
}
