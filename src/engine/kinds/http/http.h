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
