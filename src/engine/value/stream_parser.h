// Splits a body into lines or events, however its bytes are cut into pieces.
#pragma once

#include "base/buffer.h"
#include "base/fields.h"

typedef enum {
    STREAM_LINES,
    STREAM_NDJSON, // as lines, but blank ones are skipped
    STREAM_EVENTS, // server-sent events, by section 9.2.6 of the WHATWG's HTML standard
} StreamFormat;

typedef struct {
    Slice data;
    Slice event, id; // of an event; the id is the last one given, and may be empty
    bool has_new_id; // since the event before
} StreamMessage;

// Set the first three, and zero the rest.
typedef struct StreamParser {
    // The message is valid only within the call. False stops the parser.
    bool (*deliver)(struct StreamParser *parser, StreamMessage message);
    StreamFormat format;
    size_t max_size; // of a line, and of an event's data
    bool is_too_large, has_read_line, follows_cr, has_new_id;
    Buffer line, data, event, id;
} StreamParser;

// By Content-Type.
StreamFormat stream_format_of(Fields headers);

// False where it must get no more: `deliver` said so, or `is_too_large` is set.
bool stream_parser_feed(StreamParser *parser, Slice bytes);
// At the end of a whole body: delivers a last line that has no line end, but never such an event.
void stream_parser_finish(StreamParser *parser);
// Whether it holds the start of a message.
bool stream_parser_is_midway(const StreamParser *parser);
void stream_parser_free(StreamParser *parser);
