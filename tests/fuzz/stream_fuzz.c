// A stream gives the same messages however its bytes are cut, and none that is over the limit.
#include "fuzz.h"

#include "value/stream_parser.h"

enum { MAX_SIZE = 200 };

typedef struct {
    StreamParser parser;
    Buffer seen;
} Reader;

static void note(Buffer *seen, Slice text) {
    FUZZ_REQUIRE(text.len <= MAX_SIZE);
    buffer_format(seen, "%zu:", text.len);
    buffer_append(seen, text);
}

static bool deliver(StreamParser *parser, StreamMessage message) {
    Buffer *seen = &((Reader *)parser)->seen;
    FUZZ_REQUIRE(!slice_contains(message.event, SLICE("\n")) &&
                 !slice_contains(message.id, SLICE("\n")));
    note(seen, message.event);
    note(seen, message.id);
    FUZZ_REQUIRE(
        !slice_contains(message.data, parser->format == STREAM_EVENTS ? SLICE("\r") : SLICE("\n")));
    note(seen, message.data);
    return true;
}

static Slice read_in_pieces(Slice input, StreamFormat format, size_t piece, Arena *arena) {
    Reader reader = {.parser = {.deliver = deliver, .format = format, .max_size = MAX_SIZE}};
    while (input.len && stream_parser_feed(&reader.parser, slice_take(input, piece)))
        input = slice_skip(input, piece);
    FUZZ_REQUIRE(reader.parser.is_too_large == (input.len > 0));
    if (input.len)
        buffer_append_text(&reader.seen, "too large");
    else
        stream_parser_finish(&reader.parser);
    stream_parser_free(&reader.parser);
    return buffer_finish(&reader.seen, arena);
}

void fuzz_one(Slice input, Arena *arena) {
    for (StreamFormat format = STREAM_LINES; format <= STREAM_EVENTS; format++) {
        const Slice whole = read_in_pieces(input, format, input.len, arena);
        FUZZ_REQUIRE(slice_equal(whole, read_in_pieces(input, format, 1, arena)));
        FUZZ_REQUIRE(slice_equal(whole, read_in_pieces(input, format, 2 + input.len % 7, arena)));
    }
}
