#include "value/json.h"

#include "base/encoding.h"
#include "value/json_string.h"

#include <unistr.h>

static void write_as_utf8(Buffer *out, Slice bytes) {
    while (bytes.len) {
        const char *invalid = (const char *)u8_check((const uint8_t *)bytes.data, bytes.len);
        size_t valid = invalid ? (size_t)(invalid - bytes.data) : bytes.len;
        buffer_append(out, slice_take(bytes, valid));
        if (invalid)
            buffer_append(out, SLICE("\xef\xbf\xbd"));
        bytes = slice_skip(bytes, valid + 1);
    }
}

#define LETTER(letter, character) [character] = (letter),

static void write_escape(Buffer *out, char character) {
    static const char letters[UINT8_MAX + 1] = {JSON_LETTER_ESCAPES(LETTER)};
    char letter = letters[(unsigned char)character];
    buffer_append_byte(out, '\\');
    if (letter) {
        buffer_append_byte(out, letter);
    } else {
        buffer_append(out, SLICE("u00"));
        encoding_write_hex(out, (Slice){&character, 1});
    }
}

void json_write_string(Buffer *out, Slice text) {
    buffer_append_byte(out, '"');
    while (text.len) {
        const char *end = text.data + text.len;
        const char *ascii_end = json_string_run(text.data, end, JSON_RUN_ASCII);
        const char *stop = json_string_run(ascii_end, end, JSON_RUN_ANY);
        buffer_append(out, slice_take(text, (size_t)(ascii_end - text.data)));
        write_as_utf8(out, (Slice){ascii_end, (size_t)(stop - ascii_end)});
        if (stop < end)
            write_escape(out, *stop);
        text = slice_skip(text, (size_t)(stop - text.data) + 1);
    }
    buffer_append_byte(out, '"');
}

static void write_list(Buffer *out, Value list) {
    buffer_append_byte(out, '[');
    for (size_t i = 0; i < list.len && !out->overflowed; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        json_write(out, list.items[i]);
    }
    buffer_append_byte(out, ']');
}

static void write_object(Buffer *out, Value value) {
    Arena scratch = {0};
    Value object = value_force(value, &scratch);
    buffer_append_byte(out, '{');
    for (size_t i = 0; i < object.len && !out->overflowed; i++) {
        if (i > 0)
            buffer_append_byte(out, ',');
        json_write_string(out, object.members[i].key);
        buffer_append_byte(out, ':');
        json_write(out, object.members[i].value);
    }
    buffer_append_byte(out, '}');
    arena_free(&scratch);
}

void json_write(Buffer *out, Value value) {
    switch (value.kind) {
    case VALUE_BOOLEAN:
        buffer_append(out, value.boolean ? SLICE("true") : SLICE("false"));
        break;
    case VALUE_NUMBER:
        buffer_append(out, value_text(value));
        break;
    case VALUE_STRING:
        json_write_string(out, value_text(value));
        break;
    case VALUE_LIST:
        write_list(out, value);
        break;
    case VALUE_OBJECT:
    case VALUE_LAZY:
        write_object(out, value);
        break;
    case VALUE_BYTES:
    case VALUE_DURATION:
    case VALUE_TIME:
        buffer_append_byte(out, '"');
        if (value.kind == VALUE_BYTES)
            encoding_write_base64(out, value_text(value));
        else if (value.kind == VALUE_TIME)
            instant_write(out, value_instant(value));
        else
            clock_write_exact(out, value.duration);
        buffer_append_byte(out, '"');
        break;
    default:
        buffer_append(out, SLICE("null"));
    }
}

Slice json_plain_text(Value value, Arena *arena) {
    if (value.kind == VALUE_STRING)
        return value_text(value);
    Buffer json = {0};
    if (value.kind > VALUE_NIL && value.kind != VALUE_BYTES)
        json_write(&json, value);
    return buffer_finish(&json, arena);
}
