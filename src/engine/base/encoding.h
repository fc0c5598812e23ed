// Bytes written as ASCII: percent-encoding, base64, hex and digests.
#pragma once

#include "base/buffer.h"

typedef enum { SPACE_AS_PERCENT, SPACE_AS_PLUS } SpaceEncoding;

// One component of a URL or a form: all but letters, digits and -._~ becomes %XX, in upper case.
void encoding_write_percent(Buffer *out, Slice bytes, SpaceEncoding space);
// A % that starts no escape stays as it is.
void encoding_read_percent(Buffer *out, Slice text, SpaceEncoding space);
Slice encoding_decode_percent(Slice text, SpaceEncoding space, Arena *arena);

void encoding_write_base64(Buffer *out, Slice bytes);
// Either alphabet, padded or not. False if the text is not base64.
bool encoding_read_base64(Buffer *out, Slice text);

// In lower case.
void encoding_write_hex(Buffer *out, Slice bytes);
Slice encoding_hex(Slice bytes, Arena *arena);
// The digest in hex.
Slice encoding_sha256(Slice bytes, Arena *arena);

enum { ENCODING_SHA256_SIZE = 32 };
// The digest as bytes. It may overwrite the key.
void encoding_hmac_sha256(Slice key, Slice bytes, char digest[ENCODING_SHA256_SIZE]);

// 0 to 15, or -1.
static inline int encoding_hex_digit(char c) {
    if (ascii_is_digit(c))
        return c - '0';
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
