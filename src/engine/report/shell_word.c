#include "report/shell_word.h"

#include "base/text.h"

static const char quote_in_quotes[] = "'\\''";

bool shell_word_is_literal(Slice bytes) {
    char escape[TEXT_MAX_ESCAPE];
    while (bytes.len) {
        TextCharacter first = text_first_character(bytes, escape);
        if (first.escape_len)
            return false;
        bytes = slice_skip(bytes, first.size);
    }
    return true;
}

static bool needs_quotes(Slice word) {
    for (size_t i = 0; i < word.len; i++) {
        char c = word.data[i];
        if (!ascii_is_alnum(c) && !ascii_is_one_of(c, "@%+:,./_-"))
            return true;
    }
    return word.len == 0;
}

void shell_word_write(Buffer *out, Slice bytes) {
    if (!needs_quotes(bytes)) {
        buffer_append(out, bytes);
    } else if (shell_word_is_literal(bytes)) {
        buffer_append_byte(out, '\'');
        while (bytes.data) {
            buffer_append(out, slice_split(&bytes, '\''));
            buffer_append_text(out, bytes.data ? quote_in_quotes : "");
        }
        buffer_append_byte(out, '\'');
    } else {
        buffer_append_text(out, "\"$(");
        shell_word_write_printf(out, bytes);
        buffer_append_text(out, ")\"");
    }
}

// NULL where the byte has no spelling of its own in a quoted format.
static const char *spelling_of(char byte) {
    switch (byte) {
    case '\'':
        return quote_in_quotes;
    case '\\':
        return "\\\\";
    case '%':
        return "%%";
    case '\n':
        return "\\n";
    case '\r':
        return "\\r";
    case '\t':
        return "\\t";
    default:
        return NULL;
    }
}

static void write_octal(Buffer *out, Slice bytes) {
    for (size_t i = 0; i < bytes.len; i++)
        buffer_format(out, "\\%03o", (unsigned char)bytes.data[i]);
}

void shell_word_write_printf(Buffer *out, Slice bytes) {
    // A format that starts with a dash would be taken for an option.
    buffer_append_text(out, slice_starts_with(bytes, SLICE("-")) ? "printf -- '" : "printf '");
    char escape[TEXT_MAX_ESCAPE];
    while (bytes.len) {
        TextCharacter first = text_first_character(bytes, escape);
        const char *spelling = spelling_of(bytes.data[0]);
        if (spelling)
            buffer_append_text(out, spelling);
        else if (first.escape_len)
            write_octal(out, slice_take(bytes, first.size));
        else
            buffer_append(out, slice_take(bytes, first.size));
        bytes = slice_skip(bytes, first.size);
    }
    buffer_append_byte(out, '\'');
}
