// Sends requests through libcurl. One request in, one transcript out: it never retries, follows or
// decodes, and no request reaches a server twice. These are operations of a StepKind.
#pragma once

#include "plan/step_kind.h"

// Reads the proxy variables and checks the options. It also fails where the process may not open
// enough descriptors.
void *http_open(const CallOptions *options, Arena *arena, Error *error);
void http_close(void *shared);

// A client is one multi handle with its connections, since libcurl shares none between threads.
void *http_attach(void *shared, Loop *loop);
// No call may be in flight.
void http_detach(void *client);

void http_start(void *client, Call *call);
void http_cancel(void *client, Call *call);
Activity http_snapshot(const Call *call, Transcript *into);

typedef struct Transfer Transfer;

// Speaks over a connection that libcurl only opens, with HTTP/1.1 agreed and through any proxy.
typedef struct Takeover {
    // From here on it keeps the deadline, ends the call, and frees the transfer.
    void (*connected)(struct Takeover *takeover, Transfer *transfer);
} Takeover;

// As http_start, for a client that starts nothing else. A call that cannot connect ends as any.
void http_connect(void *client, Call *call, Takeover *takeover);
// Closes the connection of a transfer that was taken over.
void http_disconnect(Transfer *transfer);

#define DUPLEX_PAUSE SIZE_MAX

// Follows a call over HTTP/2, also without TLS, whose trailers count and whose bodies may flow both
// ways at once. These are called from within libcurl, and all but the first may be NULL.
typedef struct Duplex {
    void (*trailer)(struct Duplex *duplex, Slice name, Slice value);
    void (*sending)(struct Duplex *duplex);           // it has a connection
    void (*body)(struct Duplex *duplex, Slice bytes); // in place of the transcript's response
    // In place of the request's body. Returns 0 at the end, or DUPLEX_PAUSE until http_resume.
    size_t (*read)(struct Duplex *duplex, char *into, size_t room);
} Duplex;

// As http_start, for a client that starts nothing else.
void http_start_duplex(void *client, Call *call, Duplex *duplex);
// The rest are for such a call while it is in flight.
void http_resume(const Call *call);
void http_lift_deadline(const Call *call);
// Fills in the phases so far.
Activity http_measure(const Call *call, Timing *timing);
