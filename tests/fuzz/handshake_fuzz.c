// The response to a handshake reads the same however the network cuts it, and can be judged.
#include "fuzz.h"

#include "kinds/websocket/handshake.h"
#include "kinds/websocket/response_reader.h"

enum { MAX_BODY = 64 };

typedef struct {
    ResponseReader reader;
    Incoming incoming;
    size_t left_over;
} Reading;

static Reading read_in_pieces(Slice input, size_t size) {
    Reading reading = {0};
    incoming_reset(&reading.incoming, MAX_BODY);
    for (; input.len; input = slice_skip(input, size))
        reading.left_over +=
            response_reader_add(&reading.reader, &reading.incoming, slice_take(input, size)).len;
    buffer_free(&reading.reader.line);
    return reading;
}

static void judge(const Incoming *incoming) {
    const Field offer = {HANDSHAKE_PROTOCOL, SLICE("a, b")};
    Transcript *transcript = transcript_new("websocket");
    transcript->target = SLICE("http://h/");
    transcript_add_part(transcript, DIRECTION_SENT)->fields = (Fields){&offer, 1};
    handshake_prepare(transcript);
    incoming_describe(incoming, transcript);
    // No input can know the key.
    fuzz_require_message(handshake_fault(transcript));
    transcript_release(transcript);
}

void fuzz_one(Slice input, Arena *arena __attribute__((unused))) {
    Reading whole = read_in_pieces(input, input.len),
            cut = read_in_pieces(input, 1 + input.len % 7);
    FUZZ_REQUIRE(whole.reader.stage == cut.reader.stage);
    FUZZ_REQUIRE(whole.incoming.state.status == cut.incoming.state.status);
    FUZZ_REQUIRE(slice_equal(buffer_slice(&whole.incoming.head), buffer_slice(&cut.incoming.head)));
    FUZZ_REQUIRE(slice_equal(buffer_slice(&whole.incoming.body), buffer_slice(&cut.incoming.body)));
    FUZZ_REQUIRE(whole.incoming.body.len <= MAX_BODY);
    FUZZ_REQUIRE(whole.incoming.body.overflowed || whole.left_over == cut.left_over);
    judge(&whole.incoming);
    incoming_free(&whole.incoming);
    incoming_free(&cut.incoming);
}
