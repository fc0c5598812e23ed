#include "import/curl/shell_escape.h"

#include "base/encoding.h"
#include "base/text.h"

enum { OCTAL = 8, HEX = 16, HIGH_HALF = 0xd800, LOW_HALF = 0xdc00, HALF_BITS = 10 };

static uint32_t take_number(Slice *rest, int radix, size_t most_digits) {
    uint32_t number = 0;
    for (size_t i = 0; i < most_digits && rest->len; i++) {
        int digit = encoding_hex_digit(rest->data[0]);
        if (digit < 0 || digit >= radix)
            break;
        number = number * (uint32_t)radix + (uint32_t)digit;
        *rest = slice_skip(*rest, 1);
    }
    return number;
}

// Browsers write a character beyond 16 bits as JavaScript holds it, in two halves.
static Slice read_character(Buffer *out, Slice rest, size_t most_digits) {
    uint32_t code = take_number(&rest, HEX, most_digits);
    if (code >> HALF_BITS == HIGH_HALF >> HALF_BITS && slice_starts_with(rest, SLICE("\\u"))) {
        Slice beyond = slice_skip(rest, 2);
        uint32_t low = take_number(&beyond, HEX, 4);
        if (low >> HALF_BITS == LOW_HALF >> HALF_BITS) {
            code = 0x10000 + ((code - HIGH_HALF) << HALF_BITS) + (low - LOW_HALF);
            rest = beyond;
        }
    }
    text_write_character(out, code);
    return rest;
}

Slice shell_escape_read(Buffer *out, Slice text) {
    static const char letters[] = "abeEfnrtv\\'\"?", meanings[] = "\a\b\033\033\f\n\r\t\v\\'\"?";
    char letter = (char)(text.len > 1 ? text.data[1] : 0);
    Slice rest = slice_skip(text, 2);
    bool has_digits = rest.len && encoding_hex_digit(rest.data[0]) >= 0;
    if (has_digits && (letter == 'u' || letter == 'U'))
        return read_character(out, rest, letter == 'u' ? 4 : 8);
    if (ascii_is_one_of(letter, letters)) {
        buffer_append_byte(out, meanings[strchr(letters, letter) - letters]);
    } else if (has_digits && letter == 'x') {
        buffer_append_byte(out, (char)take_number(&rest, HEX, 2));
    } else if (letter >= '0' && letter <= '7') {
        rest = slice_skip(text, 1);
        buffer_append_byte(out, (char)take_number(&rest, OCTAL, 3));
    } else if (letter == 'c' && rest.len && rest.data[0] != '\'') {
        buffer_append_byte(out, (char)(rest.data[0] & 0x1f));
        rest = slice_skip(rest, 1);
    } else {
        buffer_append_byte(out, '\\');
        rest = slice_skip(text, 1);
    }
    return rest;
}
