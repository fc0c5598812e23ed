// Puts a request into a libcurl handle, so that it sends that request and nothing of its own.
#pragma once

#include "base/vector.h"
#include "kinds/http/route.h"

#include <curl/curl.h>

// What the handle has been told, and the memory that it borrows. Zeroed, it suits a new handle.
typedef struct {
    const Origin *origin;
    bool waits_to_share;
    bool is_plain_get;
    Buffer url; // with a NUL
    CURLU *parsed_url;
    Buffer text; // the target, the method or the header lines, each with a NUL
    VECTOR(struct curl_slist) lines;
} Outgoing;

// The handle also borrows the request's body. `url` is the request's.
void outgoing_set(Outgoing *outgoing, CURL *easy, const Transcript *transcript, const Url *url,
                  const Origin *origin);
// Leaves it zeroed.
void outgoing_free(Outgoing *outgoing);
