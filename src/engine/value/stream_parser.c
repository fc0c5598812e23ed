#include "value/stream_parser.h"

#include "base/text.h"

StreamFormat stream_format_of(Fields headers) {
    Slice rest = fields_find(headers, SLICE("Content-Type"));
    const Slice type = slice_trim(slice_split(&rest, ';'));
    if (slice_is_caseless(type, "text/event-stream"))
        return STREAM_EVENTS;
    return slice_is_among_caseless(type, "application/x-ndjson application/ndjson "
                                         "application/jsonl application/x-jsonlines")
               ? STREAM_NDJSON
               : STREAM_LINES;
}

static bool append(StreamParser *parser, Buffer *buffer, Slice bytes) {
    parser->is_too_large |= buffer->len + bytes.len > parser->max_size;
    if (!parser->is_too_large)
        buffer_append(buffer, bytes);
    return !parser->is_too_large;
}

static bool dispatch_event(StreamParser *parser) {
    const Slice data = buffer_slice(&parser->data), event = buffer_slice(&parser->event);
    const StreamMessage message = {slice_take(data, data.len - 1),
                                   event.len ? event : SLICE("message"), buffer_slice(&parser->id),
                                   parser->has_new_id};
    const bool goes_on = !data.len || parser->deliver(parser, message);
    parser->has_new_id &= !data.len;
    buffer_clear(&parser->data);
    buffer_clear(&parser->event);
    return goes_on;
}

static void replace(Buffer *buffer, Slice text) {
    buffer_clear(buffer);
    buffer_append(buffer, text);
}

// A comment has an empty name. `retry` is ignored too, since vero never reconnects.
static bool read_event_line(StreamParser *parser, Slice line) {
    if (!line.len)
        return dispatch_event(parser);
    const Slice name = slice_split(&line, ':');
    const Slice value = line.data ? slice_skip(line, slice_at(line, 0) == ' ') : SLICE("");
    if (slice_is(name, "data"))
        return append(parser, &parser->data, value) && append(parser, &parser->data, SLICE("\n"));
    if (slice_is(name, "event")) {
        replace(&parser->event, value);
    } else if (slice_is(name, "id") && !memchr(value.data, '\0', value.len)) {
        replace(&parser->id, value);
        parser->has_new_id = true;
    }
    return true;
}

static bool read_line(StreamParser *parser, Slice line) {
    if (!parser->has_read_line)
        line = text_skip_bom(line);
    parser->has_read_line = true;
    if (parser->format == STREAM_EVENTS)
        return read_event_line(parser, line);
    line.len -= slice_ends_with(line, SLICE("\r"));
    return (parser->format == STREAM_NDJSON && !slice_trim(line).len) ||
           parser->deliver(parser, (StreamMessage){.data = line});
}

static bool end_line(StreamParser *parser) {
    const bool goes_on = read_line(parser, buffer_slice(&parser->line));
    buffer_clear(&parser->line);
    return goes_on;
}

bool stream_parser_feed(StreamParser *parser, Slice bytes) {
    const char other_end = parser->format == STREAM_EVENTS ? '\r' : '\n';
    while (bytes.len) {
        bytes = slice_skip(bytes, parser->follows_cr && bytes.data[0] == '\n');
        size_t end = 0;
        while (end < bytes.len && bytes.data[end] != '\n' && bytes.data[end] != other_end)
            end++;
        parser->follows_cr = slice_at(bytes, end) == '\r';
        if (!append(parser, &parser->line, slice_take(bytes, end)) ||
            (end < bytes.len && !end_line(parser)))
            return false;
        bytes = slice_skip(bytes, end + 1);
    }
    return true;
}

void stream_parser_finish(StreamParser *parser) {
    if (parser->format != STREAM_EVENTS && parser->line.len)
        end_line(parser);
}

bool stream_parser_is_midway(const StreamParser *parser) {
    return parser->line.len || parser->data.len;
}

void stream_parser_free(StreamParser *parser) {
    buffer_free(&parser->line);
    buffer_free(&parser->data);
    buffer_free(&parser->event);
    buffer_free(&parser->id);
}
