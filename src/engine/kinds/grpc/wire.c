#include "kinds/grpc/wire.h"

#include <endian.h>

enum { MAX_VARINT_SIZE = 10 };

static size_t fixed_size(WireType type) {
    return type == WIRE_FIXED32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

bool wire_read_number(Slice *rest, WireType type, uint64_t *bits) {
    *bits = 0;
    if (type != WIRE_VARINT) {
        if (rest->len < fixed_size(type))
            return false;
        memcpy(bits, rest->data, fixed_size(type));
        *bits = le64toh(*bits);
        *rest = slice_skip(*rest, fixed_size(type));
        return true;
    }
    for (size_t i = 0; i < rest->len && i < MAX_VARINT_SIZE; i++) {
        uint8_t byte = (uint8_t)rest->data[i];
        *bits |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            *rest = slice_skip(*rest, i + 1);
            return true;
        }
    }
    return false;
}

static bool read_field(Slice *rest, WireField *field, unsigned depth);

static bool read_group(Slice *rest, WireField *group, unsigned depth) {
    const Slice all = *rest;
    WireField inner;
    do {
        group->bytes = slice_take(all, all.len - rest->len);
        if (depth == WIRE_MAX_DEPTH || !read_field(rest, &inner, depth + 1))
            return false;
    } while (inner.type != WIRE_GROUP_END);
    return inner.number == group->number;
}

static bool read_field(Slice *rest, WireField *field, unsigned depth) {
    uint64_t tag = 0, size = 0;
    if (!wire_read_number(rest, WIRE_VARINT, &tag) || tag > UINT32_MAX || tag >> 3 == 0 ||
        (tag & 7) > WIRE_FIXED32)
        return false;
    *field = (WireField){.number = (uint32_t)(tag >> 3), .type = (WireType)(tag & 7)};
    switch (field->type) {
    case WIRE_GROUP:
        return read_group(rest, field, depth);
    case WIRE_GROUP_END:
        return depth > 0;
    case WIRE_BYTES:
        if (!wire_read_number(rest, WIRE_VARINT, &size) || size > rest->len)
            return false;
        field->bytes = slice_take(*rest, size);
        *rest = slice_skip(*rest, size);
        return true;
    default:
        return wire_read_number(rest, field->type, &field->bits);
    }
}

bool wire_read(Slice *rest, WireField *field) {
    Slice after = *rest;
    if (!read_field(&after, field, 0))
        return false;
    *rest = after;
    return true;
}

WireField wire_find(Slice message, uint32_t number, WireType type) {
    WireField found = {0};
    for (WireField field; wire_read(&message, &field);)
        if (field.number == number && field.type == type)
            found = field;
    return found;
}

static size_t spell_varint(uint64_t bits, uint8_t bytes[MAX_VARINT_SIZE]) {
    size_t size = 0;
    for (; bits >= 0x80; bits >>= 7)
        bytes[size++] = (uint8_t)(bits | 0x80);
    bytes[size] = (uint8_t)bits;
    return size + 1;
}

void wire_write_number(Buffer *out, WireType type, uint64_t bits) {
    uint8_t bytes[MAX_VARINT_SIZE];
    const uint64_t little = htole64(bits);
    buffer_append(out, type == WIRE_VARINT ? (Slice){(const char *)bytes, spell_varint(bits, bytes)}
                                           : (Slice){(const char *)&little, fixed_size(type)});
}

void wire_write_tag(Buffer *out, uint32_t number, WireType type) {
    wire_write_number(out, WIRE_VARINT, (uint64_t)number << 3 | type);
}

void wire_write_bytes(Buffer *out, uint32_t number, Slice bytes) {
    wire_write_tag(out, number, WIRE_BYTES);
    wire_write_number(out, WIRE_VARINT, bytes.len);
    buffer_append(out, bytes);
}

void wire_insert_length(Buffer *out, size_t start) {
    uint8_t bytes[MAX_VARINT_SIZE];
    const size_t length = out->len - start, size = spell_varint(length, bytes);
    if (!buffer_reserve(out, size))
        return;
    memmove(out->data + start + size, out->data + start, length);
    memcpy(out->data + start, bytes, size);
    out->len += size;
}

bool frame_read(Slice *rest, Frame *frame) {
    *frame = (Frame){0};
    if (rest->len < FRAME_HEAD_SIZE)
        return false;
    uint32_t size = 0;
    memcpy(&size, rest->data + 1, sizeof size);
    frame->is_compressed = rest->data[0] != 0;
    frame->size = be32toh(size);
    if (rest->len - FRAME_HEAD_SIZE < frame->size)
        return false;
    frame->message = (Slice){rest->data + FRAME_HEAD_SIZE, frame->size};
    *rest = slice_skip(*rest, FRAME_HEAD_SIZE + frame->size);
    return true;
}

size_t frame_begin(Buffer *out) {
    buffer_append_repeated(out, '\0', FRAME_HEAD_SIZE);
    return out->len;
}

void frame_end(Buffer *out, size_t start) {
    const uint32_t size = htobe32((uint32_t)(out->len - start));
    if (!out->overflowed)
        memcpy(out->data + start - sizeof size, &size, sizeof size);
}
