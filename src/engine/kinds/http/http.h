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
