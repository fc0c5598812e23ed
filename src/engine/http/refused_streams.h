// Which requests an HTTP/2 server has declared unprocessed, by REFUSED_STREAM or by a GOAWAY with
// a lower stream. libcurl does not tell, so its calls to nghttp2 are observed. All of it is for the
// thread that drives libcurl.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

// The stream of one request. A zeroed one is ready, and it stays where it is while it is watched.
typedef struct StreamWatch {
    const struct nghttp2_session *session; // NULL unless the request has a stream
    int32_t id;
    bool refused;
    LIST_ENTRY(StreamWatch) link;
} StreamWatch;

// For the request that libcurl is about to send, in whichever protocol.
void refused_streams_watch(StreamWatch *watch);
// Ends the watch, if it has begun, and says whether the stream was refused.
bool refused_streams_take(StreamWatch *watch);
