// This file defines two functions of nghttp2, so the dynamic linker gives libcurl ours, which
// observe and then call the real ones. Should that ever cease to work, no stream counts as refused:
// its request errors, and is still not sent twice.
#include "http/refused_streams.h"

#include <dlfcn.h>
#include <stddef.h>

// The same in RFC 9113 and in nghttp2, which also closes the streams above a GOAWAY with it.
enum { REFUSED_STREAM = 7 };

typedef struct nghttp2_session Session;
typedef struct nghttp2_session_callbacks Callbacks;
typedef int OnStreamClose(Session *session, int32_t stream, uint32_t error, void *context);
typedef void SetOnStreamClose(Callbacks *callbacks, OnStreamClose *callback);
typedef int32_t SubmitRequest(Session *session, const void *priority, const void *headers,
                              size_t header_count, const void *body, void *owner);

SetOnStreamClose nghttp2_session_callbacks_set_on_stream_close_callback;
SubmitRequest nghttp2_submit_request;

static _Thread_local OnStreamClose *libcurl_on_stream_close;
static _Thread_local StreamWatch *about_to_send;
static _Thread_local LIST_HEAD(, StreamWatch) watched; // newest first

// What `owner` points to differs between versions of libcurl. But each of them submits a request
// straight after it has asked whether it may send it.
int32_t nghttp2_submit_request(Session *session, const void *priority, const void *headers,
                               size_t header_count, const void *body, void *owner) {
    static _Thread_local SubmitRequest *submit;
    if (!submit)
        submit = __extension__(SubmitRequest *) dlsym(RTLD_NEXT, __func__);
    int32_t stream = submit(session, priority, headers, header_count, body, owner);
    if (about_to_send) {
        *about_to_send = (StreamWatch){.session = session, .id = stream};
        LIST_INSERT_HEAD(&watched, about_to_send, link);
        about_to_send = NULL;
    }
    return stream;
}

static void note_refusal(const Session *session, int32_t stream) {
    StreamWatch *watch = LIST_FIRST(&watched);
    while (watch && (watch->session != session || watch->id != stream))
        watch = LIST_NEXT(watch, link);
    if (watch)
        watch->refused = true;
}

static int on_stream_close(Session *session, int32_t stream, uint32_t error, void *context) {
    if (error == REFUSED_STREAM)
        note_refusal(session, stream);
    return libcurl_on_stream_close(session, stream, error, context);
}

void nghttp2_session_callbacks_set_on_stream_close_callback(Callbacks *callbacks,
                                                            OnStreamClose *callback) {
    // libcurl has a second callback for HTTP/2 to a proxy, which it speaks only when asked to.
    libcurl_on_stream_close = callback;
    SetOnStreamClose *set = __extension__(SetOnStreamClose *) dlsym(RTLD_NEXT, __func__);
    set(callbacks, on_stream_close);
}

void refused_streams_watch(StreamWatch *watch) {
    about_to_send = watch;
}

bool refused_streams_take(StreamWatch *watch) {
    bool refused = watch->refused;
    if (about_to_send == watch)
        about_to_send = NULL;
    if (watch->session)
        LIST_REMOVE(watch, link);
    *watch = (StreamWatch){0};
    return refused;
}
