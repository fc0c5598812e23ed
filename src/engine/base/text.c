#include "base/text.h"

#include <stdio.h>
#include <unistr.h>
#include <uniwidth.h>

bool text_is_utf8(Slice bytes) {
    return bytes.len == 0 || !u8_check((const uint8_t *)bytes.data, bytes.len);
}

Slice text_skip_bom(Slice bytes) {
    return slice_starts_with(bytes, SLICE("\xef\xbb\xbf")) ? slice_skip(bytes, 3) : bytes;
}

Slice text_cut(Slice text, size_t max) {
    for (int back = 0; back < 3 && max > 0 && max < text.len && (text.data[max] & 0xc0) == 0x80;
         back++)
        max--;
    return slice_take(text, max);
}

static size_t count_printable_ascii(Slice bytes) {
    size_t count = 0;
    while (count < bytes.len && bytes.data[count] >= ' ' && bytes.data[count] <= '~')
        count++;
    return count;
}

size_t text_width(Slice text) {
    size_t plain = count_printable_ascii(text);
    if (plain == text.len)
        return plain;
    return plain + (size_t)u8_width((const uint8_t *)text.data + plain, text.len - plain, "UTF-8");
}

static bool acts_on_terminal(ucs4_t c) {
    return (c >= 0x80 && c <= 0x9f) || c == 0x61c || c == 0x200e || c == 0x200f ||
           (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

TextCharacter text_first_character(Slice bytes, char escape[TEXT_MAX_ESCAPE]) {
    ucs4_t c = 0;
    int len = u8_mbtoucr(&c, (const uint8_t *)bytes.data, bytes.len), escape_len = 0;
    if (len == 1 && (c == '\n' || c == '\r' || c == '\t'))
        escape_len = snprintf(escape, TEXT_MAX_ESCAPE, "\\%c",
                              c == '\n'   ? 'n'
                              : c == '\r' ? 'r'
                                          : 't');
    else if (len < 1 || c < ' ' || c == 0x7f)
        escape_len = snprintf(escape, TEXT_MAX_ESCAPE, "\\x%02x", (unsigned char)bytes.data[0]);
    else if (acts_on_terminal(c))
        escape_len = snprintf(escape, TEXT_MAX_ESCAPE, "\\u%04x", c);
    return (TextCharacter){c, len > 1 ? (size_t)len : 1, (size_t)escape_len};
}

static size_t write_first(Buffer *out, Slice bytes) {
    char escape[TEXT_MAX_ESCAPE];
    TextCharacter first = text_first_character(bytes, escape);
    buffer_append(out, first.escape_len ? (Slice){escape, first.escape_len}
                                        : slice_take(bytes, first.size));
    return first.size;
}

void text_write_visible(Buffer *out, Slice bytes) {
    while (bytes.len) {
        size_t plain = count_printable_ascii(bytes);
        buffer_append(out, slice_take(bytes, plain));
        bytes = slice_skip(bytes, plain);
        if (bytes.len)
            bytes = slice_skip(bytes, write_first(out, bytes));
    }
}

void text_write_character(Buffer *out, uint32_t code) {
    uint8_t bytes[4];
    int len = u8_uctomb(bytes, code, sizeof bytes);
    buffer_append(out, len > 0 ? (Slice){(const char *)bytes, (size_t)len} : SLICE("\ufffd"));
}

// `first` is the A of the case to leave.
static void swap_case(char *bytes, size_t start, size_t end, char first) {
    for (size_t i = start; i < end; i++) {
        if (bytes[i] >= first && bytes[i] <= first + ('z' - 'a'))
            bytes[i] ^= 'a' ^ 'A';
    }
}

static Slice copy_swapping_case(Slice text, char first, Arena *arena) {
    Slice copy = arena_copy(arena, text);
    swap_case((char *)copy.data, 0, copy.len, first);
    return copy;
}

Slice text_lower(Slice text, Arena *arena) {
    return copy_swapping_case(text, 'A', arena);
}

Slice text_upper(Slice text, Arena *arena) {
    return copy_swapping_case(text, 'a', arena);
}

void text_lower_since(Buffer *text, size_t start) {
    swap_case(text->data, start, text->len, 'A');
}
