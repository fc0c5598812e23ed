// This file defines one function of nghttp2, so the dynamic linker gives libcurl ours, which puts
// an observer in front of libcurl's own callback. Should that ever cease to work, no stream counts
// as refused: its request errors, and is still not sent twice.
#include "http/refused_streams.h"

#include "base/vector.h"

#include <dlfcn.h>
#include <stdint.h>

// The same in RFC 9113 and in nghttp2, which also closes the streams above a GOAWAY with it.
enum { REFUSED_STREAM = 7 };

typedef struct nghttp2_session Session;
typedef struct nghttp2_session_callbacks Callbacks;
typedef int OnStreamClose(Session *session, int32_t stream, uint32_t error, void *context);
typedef void SetOnStreamClose(Callbacks *callbacks, OnStreamClose *callback);
typedef void *GetStreamOwner(Session *session, int32_t stream);

SetOnStreamClose nghttp2_session_callbacks_set_on_stream_close_callback;

static _Thread_local OnStreamClose *libcurl_on_stream_close;
static _Thread_local VECTOR(const CURL *) refused;

static int on_stream_close(Session *session, int32_t stream, uint32_t error, void *context) {
    if (error == REFUSED_STREAM) {
        GetStreamOwner *get_owner = __extension__(GetStreamOwner *)
            dlsym(RTLD_NEXT, "nghttp2_session_get_stream_user_data");
        const CURL *easy = get_owner(session, stream);
        if (easy)
            VECTOR_PUSH(&refused, easy);
    }
    return libcurl_on_stream_close(session, stream, error, context);
}

void nghttp2_session_callbacks_set_on_stream_close_callback(Callbacks *callbacks,
                                                            OnStreamClose *callback) {
    // libcurl has a second callback for HTTP/2 to a proxy, which it speaks only when asked to.
    libcurl_on_stream_close = callback;
    SetOnStreamClose *set = __extension__(SetOnStreamClose *) dlsym(RTLD_NEXT, __func__);
    set(callbacks, on_stream_close);
}

bool refused_streams_take(const CURL *easy) {
    for (size_t i = 0; i < refused.count; i++) {
        if (refused.items[i] != easy)
            continue;
        refused.items[i] = refused.items[--refused.count];
        if (refused.count == 0)
            VECTOR_FREE(&refused);
        return true;
    }
    return false;
}
