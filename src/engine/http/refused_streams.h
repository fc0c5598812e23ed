// Which requests an HTTP/2 server has declared unprocessed: it refused the stream, or sent a GOAWAY
// whose last id lies below it. libcurl reports these as it does a connection that died after the
// server had acted, so the answer comes from nghttp2, underneath it.
#pragma once

#include <curl/curl.h>
#include <stdbool.h>

// Whether this thread has seen the handle's stream refused since it last asked.
bool refused_streams_take(const CURL *easy);
