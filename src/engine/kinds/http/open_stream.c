#include "kinds/http/open_stream.h"

#include "kinds/channel/channel.h"
#include "kinds/http/decompressor.h"
#include "value/stream_parser.h"

enum { EXPAND_STEP = 16 << 10 };

typedef struct {
    Channel channel;
    Call call;        // whose transcript only takes the words of a failure
    Transcript *sent; // libcurl may still be reading its body
    void *client;
    void (*cancel)(void *client, Call *call);
    StreamParser parser;
    Coding coding;
    Decompressor *decompressor; // or NULL
} OpenStream;

static void destroy(Channel *channel) {
    OpenStream *stream = CONTAINER_OF(channel, OpenStream, channel);
    if (stream->call.running)
        stream->cancel(stream->client, &stream->call);
    decompressor_free(stream->decompressor);
    stream_parser_free(&stream->parser);
    transcript_release(stream->call.transcript);
    transcript_release(stream->sent);
    free(stream);
}

static OpenStream *stream_new(const Call *call) {
    static const ChannelOps ops = {.destroy = destroy};
    OpenStream *stream = MEMORY_NEW(OpenStream);
    channel_open(&stream->channel, &ops, call);
    return stream;
}

static bool deliver(StreamParser *parser, StreamMessage message) {
    const Field fields[] = {{MESSAGE_EVENT, message.event}, {MESSAGE_ID, message.id}};
    const bool is_event = parser->format == STREAM_EVENTS;
    return channel_push(&CONTAINER_OF(parser, OpenStream, parser)->channel,
                        &(Part){.label = is_event ? SLICE("event") : SLICE("line"),
                                .fields = {fields, !is_event        ? 0
                                                   : message.id.len ? 2
                                                                    : 1},
                                .body.bytes = message.data});
}

static void end(Call *call) {
    OpenStream *stream = CONTAINER_OF(call, OpenStream, call);
    const Failure failure = call->transcript->failure;
    if (failure.kind == FAILURE_CANCELLED)
        return;
    const bool is_cut = stream->decompressor && decompressor_is_midway(stream->decompressor);
    if (failure.kind == FAILURE_NONE && !is_cut)
        stream_parser_finish(&stream->parser);
    const Slice words =
        failure.kind == FAILURE_NONE ? SLICE("the server ended the stream") : failure.words;
    const bool is_midway = is_cut || stream_parser_is_midway(&stream->parser);
    channel_close(&stream->channel,
                  failure.kind == FAILURE_NONE && !is_midway ? CLOSE_NORMAL : CLOSE_DROPPED,
                  "%.*s%s", SLICE_ARG(words), is_midway ? ", in the middle of a message" : "");
}

Call *open_stream_begin(const Call *call, void *client, void (*cancel)(void *client, Call *call)) {
    OpenStream *stream = stream_new(call);
    const Fields headers = transcript_response(call->transcript)->fields;
    transcript_add_note(call->transcript, NOTE_STREAM, call->opens);
    stream->client = client;
    stream->cancel = cancel;
    stream->sent = transcript_retain(call->transcript);
    stream->call =
        (Call){.transcript = transcript_new("http"), .ended = end, .running = call->running};
    stream->call.transcript->verb = stream->sent->verb;
    stream->call.transcript->target = stream->sent->target;
    stream->parser = (StreamParser){.deliver = deliver,
                                    .format = stream_format_of(headers),
                                    .max_size = call->transcript->max_body};
    stream->coding = coding_of(headers);
    if (coding_name(stream->coding))
        stream->decompressor = decompressor_new(stream->coding);
    if (stream->coding == CODING_OTHER)
        channel_break(&stream->channel, "the stream has a Content-Encoding that vero does not "
                                        "decode; accept only gzip, br, zstd or deflate");
    return &stream->call;
}

static bool parse(OpenStream *stream, Slice bytes) {
    if (stream_parser_feed(&stream->parser, bytes))
        return true;
    if (stream->parser.is_too_large)
        channel_break(&stream->channel,
                      "a message is over the limit of %zu MiB; raise maxBody on the step that "
                      "opens the stream",
                      stream->parser.max_size >> 20);
    return false;
}

static bool expand_and_parse(OpenStream *stream, Slice bytes) {
    for (size_t len = 0; bytes.len || len == EXPAND_STEP;) {
        char out[EXPAND_STEP];
        len = sizeof out;
        const char *fault = decompressor_run(stream->decompressor, &bytes, out, &len);
        if (fault) {
            channel_break(&stream->channel, "the stream's %s is broken: %s",
                          coding_name(stream->coding), fault);
            return false;
        }
        if (!parse(stream, (Slice){out, len}))
            return false;
    }
    return true;
}

bool open_stream_feed(Call *own, Slice bytes) {
    OpenStream *stream = CONTAINER_OF(own, OpenStream, call);
    return !stream->channel.is_closed &&
           (stream->decompressor ? expand_and_parse(stream, bytes) : parse(stream, bytes));
}

void open_stream_refuse(const Call *call) {
    channel_close(&stream_new(call)->channel, CLOSE_EXPECTED,
                  "the server answered %d, and only a 2xx is a stream",
                  call->transcript->outcome.code);
}

void open_stream_forget(const Call *call) {
    Channel *earlier = channel_find(call, call->opens);
    if (earlier)
        call_drop(call, &earlier->resource);
}
