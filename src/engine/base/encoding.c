#include "base/encoding.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

static bool is_unreserved(char c) {
    return ascii_is_alnum(c) || c == '-' || c == '.' || c == '_' || c == '~';
}

static void write_hex_byte(Buffer *out, char byte, const char digits[16]) {
    buffer_append_byte(out, digits[(unsigned char)byte >> 4]);
    buffer_append_byte(out, digits[byte & 15]);
}

void encoding_write_percent(Buffer *out, Slice bytes, SpaceEncoding space) {
    for (size_t i = 0; i < bytes.len; i++) {
        char c = bytes.data[i];
        if (is_unreserved(c)) {
            buffer_append_byte(out, c);
        } else if (c == ' ' && space == SPACE_AS_PLUS) {
            buffer_append_byte(out, '+');
        } else {
            buffer_append_byte(out, '%');
            write_hex_byte(out, c, "0123456789ABCDEF");
        }
    }
}

void encoding_read_percent(Buffer *out, Slice text, SpaceEncoding space) {
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        int high = c == '%' && i + 2 < text.len ? encoding_hex_digit(text.data[i + 1]) : -1;
        int low = high >= 0 ? encoding_hex_digit(text.data[i + 2]) : -1;
        if (low >= 0) {
            c = (char)(high * 16 + low);
            i += 2;
        } else if (c == '+' && space == SPACE_AS_PLUS) {
            c = ' ';
        }
        buffer_append_byte(out, c);
    }
}

Slice encoding_decode_percent(Slice text, SpaceEncoding space, Arena *arena) {
    Buffer bytes = {0};
    encoding_read_percent(&bytes, text, space);
    return buffer_finish(&bytes, arena);
}

void encoding_write_base64(Buffer *out, Slice bytes) {
    char *end = buffer_reserve(out, (bytes.len + 2) / 3 * 4 + 1);
    if (end)
        out->len += (size_t)EVP_EncodeBlock((unsigned char *)end, (const unsigned char *)bytes.data,
                                            (int)bytes.len);
}

bool encoding_read_base64(Buffer *out, Slice text) {
    for (int padding = 0; padding < 2 && slice_ends_with(text, SLICE("=")); padding++)
        text.len--;
    if (text.len % 4 == 1 || slice_contains(text, SLICE("=")))
        return false;
    // OpenSSL reads only the standard alphabet, in whole groups of four.
    Buffer standard = {0};
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        buffer_append_byte(&standard, (char)(c == '-' ? '+' : c == '_' ? '/' : c));
    }
    buffer_append_repeated(&standard, 'A', (4 - text.len % 4) % 4);
    size_t size = standard.len / 4 * 3;
    char *end = buffer_reserve(out, size);
    bool read = end && EVP_DecodeBlock((unsigned char *)end,
                                       (const unsigned char *)buffer_slice(&standard).data,
                                       (int)standard.len) == (int)size;
    if (read)
        out->len += text.len * 3 / 4;
    buffer_free(&standard);
    return read;
}

void encoding_write_hex(Buffer *out, Slice bytes) {
    for (size_t i = 0; i < bytes.len; i++)
        write_hex_byte(out, bytes.data[i], "0123456789abcdef");
}

Slice encoding_hex(Slice bytes, Arena *arena) {
    Buffer hex = {0};
    encoding_write_hex(&hex, bytes);
    return buffer_finish(&hex, arena);
}

Slice encoding_sha256(Slice bytes, Arena *arena) {
    unsigned char digest[SHA256_DIGEST_LENGTH];
    SHA256((const unsigned char *)bytes.data, bytes.len, digest);
    return encoding_hex((Slice){(const char *)digest, sizeof digest}, arena);
}

void encoding_hmac_sha256(Slice key, Slice bytes, char digest[ENCODING_SHA256_SIZE]) {
    HMAC(EVP_sha256(), key.len ? key.data : "", (int)key.len, (const unsigned char *)bytes.data,
         bytes.len, (unsigned char *)digest, NULL);
}
