// This file defines functions of nghttp2, so the dynamic linker gives libcurl ours, which then call
// the real ones. libcurl has a second set of callbacks for HTTP/2 to a proxy, which it speaks only
// when asked to.
#include "kinds/http/http2_stream.h"

#include <dlfcn.h>

// From RFC 9113. nghttp2 also closes the streams above a GOAWAY with REFUSED_STREAM.
enum { FRAME_DATA = 0, FRAME_HEADERS = 1, FRAME_RST_STREAM = 3, FRAME_GOAWAY = 7 };
enum { FLAG_END_STREAM = 1 };
enum { REFUSED_STREAM = 7, HTTP_1_1_REQUIRED = 13 };

enum { BUCKET_COUNT = 509 };

typedef struct nghttp2_session Session;
typedef struct nghttp2_session_callbacks Callbacks;

// nghttp2_frame_hd, with which every frame begins.
typedef struct {
    size_t length;
    int32_t stream;
    uint8_t type, flags;
} Frame;

// How nghttp2_goaway begins.
typedef struct {
    Frame frame;
    int32_t last_stream;
    uint32_t error;
} Goaway;

typedef int OnHeader(Session *session, const Frame *frame, const char *name, size_t name_len,
                     const char *value, size_t value_len, uint8_t flags, void *context);
typedef int OnData(Session *session, uint8_t flags, int32_t id, const char *bytes, size_t len,
                   void *context);
typedef int OnFrame(Session *session, const Frame *frame, void *context);
typedef int OnClose(Session *session, int32_t id, uint32_t error, void *context);

int32_t nghttp2_submit_request(Session *session, const void *priority, const void *headers,
                               size_t header_count, const void *body, void *owner);
int nghttp2_submit_rst_stream(Session *session, uint8_t flags, int32_t id, uint32_t error);
void nghttp2_session_callbacks_set_on_header_callback(Callbacks *callbacks, OnHeader *callback);
void nghttp2_session_callbacks_set_on_data_chunk_recv_callback(Callbacks *callbacks,
                                                               OnData *callback);
void nghttp2_session_callbacks_set_on_frame_recv_callback(Callbacks *callbacks, OnFrame *callback);
void nghttp2_session_callbacks_set_on_stream_close_callback(Callbacks *callbacks,
                                                            OnClose *callback);
int nghttp2_session_consume(Session *session, int32_t id, size_t len);
const char *nghttp2_http2_strerror(uint32_t error);

#define REAL(function) (__extension__(__typeof__(function) *) dlsym(RTLD_NEXT, #function))

typedef LIST_HEAD(Bucket, Http2Stream) Bucket;

static _Thread_local struct {
    OnHeader *on_header;
    OnData *on_data;
    OnFrame *on_frame;
    OnClose *on_close;
} libcurl;
static _Thread_local Http2Stream *about_to_send;
// The streams that a GOAWAY leaves out are closed before another frame is read.
static _Thread_local bool goaway_needs_http1;
static _Thread_local Bucket watched[BUCKET_COUNT];

static Bucket *bucket_of(const Session *session, int32_t id) {
    return &watched[((uintptr_t)session + (uint32_t)id) % BUCKET_COUNT];
}

static Http2Stream *find(const Session *session, int32_t id) {
    Http2Stream *stream = LIST_FIRST(bucket_of(session, id));
    while (stream && (stream->session != session || stream->id != id))
        stream = LIST_NEXT(stream, link);
    return stream;
}

// What `owner` points to differs between versions of libcurl. But each of them submits a request
// straight after it has asked whether it may send it.
int32_t nghttp2_submit_request(Session *session, const void *priority, const void *headers,
                               size_t header_count, const void *body, void *owner) {
    static _Thread_local __typeof__(nghttp2_submit_request) *submit;
    if (!submit)
        submit = REAL(nghttp2_submit_request);
    int32_t id = submit(session, priority, headers, header_count, body, owner);
    Http2Stream *stream = about_to_send;
    about_to_send = NULL;
    if (stream) {
        stream->session = session;
        stream->id = id;
        stream->state.is_http2 = true;
        LIST_INSERT_HEAD(bucket_of(session, id), stream, link);
    }
    return id;
}

// libcurl 7.88 resets each stream that it has read to its end. RFC 9113 forbids that, and a server
// may count the resets as a flood.
int nghttp2_submit_rst_stream(Session *session, uint8_t flags, int32_t id, uint32_t error) {
    const Http2Stream *stream = find(session, id);
    if (stream && stream->is_closed)
        return 0;
    return REAL(nghttp2_submit_rst_stream)(session, flags, id, error);
}

// Given a Content-Length, libcurl would stop there and not wait for the end of the stream.
static int on_header(Session *session, const Frame *frame, const char *name, size_t name_len,
                     const char *value, size_t value_len, uint8_t flags, void *context) {
    const Http2Stream *stream = frame->type == FRAME_HEADERS ? find(session, frame->stream) : NULL;
    if (stream) {
        stream->handlers->field(stream->owner, (Slice){name, name_len}, (Slice){value, value_len});
        if (!slice_is((Slice){name, name_len}, ":status"))
            return 0;
    }
    return libcurl.on_header(session, frame, name, name_len, value, value_len, flags, context);
}

static int on_data(Session *session, uint8_t flags, int32_t id, const char *bytes, size_t len,
                   void *context) {
    const Http2Stream *stream = find(session, id);
    if (!stream)
        return libcurl.on_data(session, flags, id, bytes, len, context);
    stream->handlers->body(stream->owner, (Slice){bytes, len});
    // Under libcurl 8 this reopens the window. Under 7.88 nghttp2 does so unasked, and ignores it.
    static _Thread_local __typeof__(nghttp2_session_consume) *consume;
    if (!consume)
        consume = REAL(nghttp2_session_consume);
    consume(session, id, len);
    return 0;
}

// nghttp2 withholds a last frame that leaves the body at odds with its Content-Length.
static int on_frame(Session *session, const Frame *frame, void *context) {
    goaway_needs_http1 =
        frame->type == FRAME_GOAWAY && ((const Goaway *)frame)->error == HTTP_1_1_REQUIRED;
    Http2Stream *stream = find(session, frame->stream);
    if (stream) {
        if (frame->type == FRAME_HEADERS)
            stream->handlers->end_of_fields(stream->owner);
        if (frame->type == FRAME_HEADERS || frame->type == FRAME_DATA)
            stream->state.ended = frame->flags & FLAG_END_STREAM;
        if (frame->type == FRAME_RST_STREAM)
            stream->state.reset = true;
    }
    return libcurl.on_frame(session, frame, context);
}

static int on_close(Session *session, int32_t id, uint32_t error, void *context) {
    Http2Stream *stream = find(session, id);
    if (stream) {
        stream->is_closed = true;
        stream->state.error = error;
        stream->state.refused = error == REFUSED_STREAM;
        stream->state.needs_http1 =
            error == HTTP_1_1_REQUIRED || (stream->state.refused && goaway_needs_http1);
        if ((stream->state.ended || stream->state.reset) && !stream->state.refused)
            stream->handlers->closed(stream->owner);
    }
    return libcurl.on_close(session, id, error, context);
}

void nghttp2_session_callbacks_set_on_header_callback(Callbacks *callbacks, OnHeader *callback) {
    libcurl.on_header = callback;
    REAL(nghttp2_session_callbacks_set_on_header_callback)(callbacks, on_header);
}

void nghttp2_session_callbacks_set_on_data_chunk_recv_callback(Callbacks *callbacks,
                                                               OnData *callback) {
    libcurl.on_data = callback;
    REAL(nghttp2_session_callbacks_set_on_data_chunk_recv_callback)(callbacks, on_data);
}

void nghttp2_session_callbacks_set_on_frame_recv_callback(Callbacks *callbacks, OnFrame *callback) {
    libcurl.on_frame = callback;
    REAL(nghttp2_session_callbacks_set_on_frame_recv_callback)(callbacks, on_frame);
}

void nghttp2_session_callbacks_set_on_stream_close_callback(Callbacks *callbacks,
                                                            OnClose *callback) {
    libcurl.on_close = callback;
    REAL(nghttp2_session_callbacks_set_on_stream_close_callback)(callbacks, on_close);
}

void http2_stream_watch(Http2Stream *stream, const Http2Handlers *handlers,
                        struct Transfer *owner) {
    *stream = (Http2Stream){.handlers = handlers, .owner = owner};
    about_to_send = stream;
}

Http2State http2_stream_take(Http2Stream *stream) {
    Http2State state = stream->state;
    if (about_to_send == stream)
        about_to_send = NULL;
    if (stream->session)
        LIST_REMOVE(stream, link);
    *stream = (Http2Stream){0};
    return state;
}

const char *http2_stream_error_name(uint32_t error) {
    return REAL(nghttp2_http2_strerror)(error);
}
