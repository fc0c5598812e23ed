#define ZLIB_CONST
#include "kinds/http/open_stream.h"

#include "kinds/channel/channel.h"
#include "kinds/http/decode.h"
#include "kinds/http/stream_parser.h"

#include <zlib.h>

enum { GZIP_ONLY = 16, INFLATE_STEP = 16 << 10 };

typedef struct {
    Channel channel;
    Call call;        // whose transcript only takes the words of a failure
    Transcript *sent; // libcurl may still be reading its body
    void *client;
    void (*cancel)(void *client, Call *call);
    StreamParser parser;
    bool is_gzip, is_within_member;
    z_stream gzip;
} OpenStream;

static void destroy(Channel *channel) {
    OpenStream *stream = CONTAINER_OF(channel, OpenStream, channel);
    if (stream->call.running)
        stream->cancel(stream->client, &stream->call);
    if (stream->is_gzip)
        inflateEnd(&stream->gzip);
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

static bool deliver(StreamParser *parser, const Part *message) {
    return channel_push(&CONTAINER_OF(parser, OpenStream, parser)->channel, message);
}

static void end(Call *call) {
    OpenStream *stream = CONTAINER_OF(call, OpenStream, call);
    const Failure failure = call->transcript->failure;
    if (failure.kind == FAILURE_CANCELLED)
        return;
    if (failure.kind == FAILURE_NONE && !stream->is_within_member)
        stream_parser_finish(&stream->parser);
    const Slice words =
        failure.kind == FAILURE_NONE ? SLICE("the server ended the stream") : failure.words;
    const bool is_midway = stream->is_within_member || stream_parser_is_midway(&stream->parser);
    channel_close(&stream->channel, "%.*s%s", SLICE_ARG(words),
                  is_midway ? ", in the middle of a message" : "");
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
    const Coding coding = decode_coding_of(headers);
    stream->is_gzip = coding == CODING_GZIP;
    if (stream->is_gzip && inflateInit2(&stream->gzip, GZIP_ONLY + MAX_WBITS) != Z_OK)
        memory_exhausted();
    if (coding == CODING_OTHER)
        channel_break(&stream->channel, "the stream has a Content-Encoding that vero does not "
                                        "decode; accept only gzip or identity");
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

static bool inflate_and_parse(OpenStream *stream, Slice bytes) {
    z_stream *gzip = &stream->gzip;
    gzip->next_in = (const unsigned char *)bytes.data;
    gzip->avail_in = (uInt)bytes.len;
    do {
        char out[INFLATE_STEP];
        gzip->next_out = (unsigned char *)out;
        gzip->avail_out = sizeof out;
        const int status = inflate(gzip, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR)
            break;
        if (status != Z_OK && status != Z_STREAM_END) {
            channel_break(&stream->channel, "the stream's gzip is broken: %s",
                          gzip->msg ? gzip->msg : zError(status));
            return false;
        }
        stream->is_within_member = status == Z_OK;
        if (!parse(stream, (Slice){out, sizeof out - gzip->avail_out}))
            return false;
        if (status == Z_STREAM_END)
            inflateReset(gzip);
    } while (gzip->avail_in || !gzip->avail_out);
    return true;
}

bool open_stream_feed(Call *own, Slice bytes) {
    OpenStream *stream = CONTAINER_OF(own, OpenStream, call);
    return !stream->channel.is_closed &&
           (stream->is_gzip ? inflate_and_parse(stream, bytes) : parse(stream, bytes));
}

void open_stream_refuse(const Call *call) {
    channel_close(&stream_new(call)->channel, "the server answered %d, and only a 2xx is a stream",
                  call->transcript->outcome.code);
}

void open_stream_forget(const Call *call) {
    Channel *earlier = channel_find(call, call->opens);
    if (earlier)
        call_drop(call, &earlier->resource);
}
