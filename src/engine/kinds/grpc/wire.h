// Protobuf's wire format, which needs no types, and the frames in which gRPC sends messages.
#pragma once

#include "base/buffer.h"

// How deep messages may nest, as in protobuf's own libraries.
enum { WIRE_MAX_DEPTH = 100 };

typedef enum {
    WIRE_VARINT,
    WIRE_FIXED64,
    WIRE_BYTES,
    WIRE_GROUP,
    WIRE_GROUP_END,
    WIRE_FIXED32,
} WireType;

typedef struct {
    uint32_t number;
    WireType type;
    uint64_t bits; // of a varint or a fixed number
    Slice bytes;   // of bytes or a group
} WireField;

// Each takes from the start of `rest`. Where nothing whole is there it returns false and takes
// nothing, so after a loop over it `rest` is empty unless the bytes are malformed.
bool wire_read(Slice *rest, WireField *field);
// For the items of a packed list.
bool wire_read_number(Slice *rest, WireType type, uint64_t *bits);

// The last field of that number and type. Zeroed if there is none.
WireField wire_find(Slice message, uint32_t number, WireType type);

void wire_write_tag(Buffer *out, uint32_t number, WireType type);
void wire_write_number(Buffer *out, WireType type, uint64_t bits);
void wire_write_bytes(Buffer *out, uint32_t number, Slice bytes);
// Puts before the bytes from `start` on their length.
void wire_insert_length(Buffer *out, size_t start);

enum { FRAME_HEAD_SIZE = 5 };

typedef struct {
    bool is_compressed;
    size_t size; // as stated, which is known before the message is whole
    Slice message;
} Frame;

// False, and nothing is taken, until the frame is whole.
bool frame_read(Slice *rest, Frame *frame);
// Write the message between these two.
size_t frame_begin(Buffer *out);
void frame_end(Buffer *out, size_t start);
