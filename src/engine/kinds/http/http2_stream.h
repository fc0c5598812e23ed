// What an HTTP/2 server says on a request's stream, read from nghttp2 on its way to libcurl.
// libcurl does not tell a stream that ended from one that was reset, nor which were refused, and it
// drops an answer that overtakes its request. All state belongs to the thread that drives libcurl.
#pragma once

#include "base/slice.h"

#include <stdint.h>
#include <sys/queue.h>

struct Transfer;

// These are called from within libcurl, which may be at work on another transfer.
typedef struct {
    void (*field)(struct Transfer *owner, Slice name, Slice value); // `:status` comes first
    void (*end_of_fields)(struct Transfer *owner);
    void (*body)(struct Transfer *owner, Slice bytes);
    void (*closed)(struct Transfer *owner); // once it has ended or been reset, unless refused
} Http2Handlers;

typedef struct {
    bool is_http2; // so the response goes to the handlers, and libcurl's copy has only its status
    bool ended;    // END_STREAM has arrived
    bool refused;  // declared unprocessed, by REFUSED_STREAM or by a GOAWAY with a lower stream
    bool reset;    // RST_STREAM has arrived
    bool needs_http1; // it was reset or refused with HTTP_1_1_REQUIRED
    uint32_t error;
} Http2State;

// A zeroed one is ready, and it stays where it is while it is watched.
typedef struct Http2Stream {
    const Http2Handlers *handlers;
    struct Transfer *owner;
    const struct nghttp2_session *session;
    int32_t id;
    bool is_closed;
    Http2State state;
    LIST_ENTRY(Http2Stream) link;
} Http2Stream;

// For the request that libcurl is about to send, in whichever protocol.
void http2_stream_watch(Http2Stream *stream, const Http2Handlers *handlers, struct Transfer *owner);
// Ends the watch, if it has begun.
Http2State http2_stream_take(Http2Stream *stream);
// Such as "NO_ERROR".
const char *http2_stream_error_name(uint32_t error);
