#include "kinds/websocket/response_reader.h"

#include "base/encoding.h"

static ReadingStage read_head_line(ResponseReader *reader, Incoming *incoming, Slice line) {
    const IncomingState *state = &incoming->state;
    if (!incoming_add_line(incoming, line))
        return READING_BAD_HEAD;
    if (!state->head_complete)
        return READING_HEAD;
    if (state->status < 200 || state->status == 204 || state->status == 304)
        return READING_DONE;
    if (state->chunked)
        return READING_CHUNK_SIZE;
    reader->left = state->length;
    if (!state->has_length)
        return READING_BODY_TO_CLOSE;
    return reader->left ? READING_COUNTED_BODY : READING_DONE;
}

static ReadingStage read_chunk_size(ResponseReader *reader, Slice line) {
    const Slice digits = slice_trim(slice_split(&line, ';'));
    if (!digits.len)
        return READING_BAD_CHUNK;
    reader->left = 0;
    for (size_t i = 0; i < digits.len; i++) {
        int digit = encoding_hex_digit(digits.data[i]);
        if (digit < 0 || reader->left > UINT64_MAX / 16)
            return READING_BAD_CHUNK;
        reader->left = reader->left * 16 + (uint64_t)digit;
    }
    return reader->left ? READING_CHUNK : READING_DONE;
}

static ReadingStage read_line(ResponseReader *reader, Incoming *incoming, Slice line) {
    if (reader->stage == READING_HEAD)
        return read_head_line(reader, incoming, line);
    if (line.len > TRANSCRIPT_MAX_FIELDS)
        return READING_BAD_CHUNK;
    if (reader->stage == READING_CHUNK_SIZE)
        return read_chunk_size(reader, line);
    return slice_trim(line).len ? READING_BAD_CHUNK : READING_CHUNK_SIZE;
}

// These two return how many bytes they took.

static size_t add_to_line(ResponseReader *reader, Incoming *incoming, Slice bytes) {
    bytes = slice_take(bytes, TRANSCRIPT_MAX_FIELDS + 1 - reader->line.len);
    const char *end = memchr(bytes.data, '\n', bytes.len);
    if (end)
        bytes.len = (size_t)(end - bytes.data) + 1;
    buffer_append(&reader->line, bytes);
    if (end || reader->line.len > TRANSCRIPT_MAX_FIELDS) {
        reader->stage = read_line(reader, incoming, buffer_slice(&reader->line));
        buffer_clear(&reader->line);
    }
    return bytes.len;
}

static size_t add_to_body(ResponseReader *reader, Incoming *incoming, Slice bytes) {
    if (reader->stage != READING_BODY_TO_CLOSE) {
        bytes = slice_take(bytes, reader->left);
        reader->left -= bytes.len;
        if (!reader->left)
            reader->stage = reader->stage == READING_CHUNK ? READING_CHUNK_END : READING_DONE;
    }
    if (!incoming_add_body(incoming, bytes))
        reader->stage = READING_DONE;
    return bytes.len;
}

Slice response_reader_add(ResponseReader *reader, Incoming *incoming, Slice bytes) {
    while (bytes.len && response_reader_wants_more(reader)) {
        const bool is_line = reader->stage == READING_HEAD || reader->stage == READING_CHUNK_SIZE ||
                             reader->stage == READING_CHUNK_END;
        bytes = slice_skip(bytes, is_line ? add_to_line(reader, incoming, bytes)
                                          : add_to_body(reader, incoming, bytes));
    }
    return bytes;
}
