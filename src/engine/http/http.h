// Sends requests over one pool of connections. One request in, one exchange out: it never retries,
// follows or decodes, and no request reaches a server twice. One thread drives a client.
#pragma once

#include "base/error.h"
#include "exchange/exchange.h"

typedef struct {
    size_t max_in_flight; // the caller keeps to it; the pool is sized by it
    const char *ca_cert, *client_cert, *client_key; // paths, or NULL
    bool insecure_skip_verify;
    const char *const *resolve; // each HOST:PORT:ADDRESS
    size_t resolve_count;
} HttpOptions;

typedef struct HttpClient HttpClient;

// The first member of the caller's own record of a request in flight.
typedef struct {
    Exchange *exchange; // has its request; the client fills in response, timing and failure
    Nanos deadline;     // on clock_now()
    bool reads_certificate;
    struct Transfer *transfer; // the client's own
} HttpCall;

// Reads the proxy variables and checks the options. NULL, with an error that names the flag, where
// a file or a value is unusable or the process may not open enough descriptors.
HttpClient *http_client_new(const HttpOptions *options, Arena *arena, Error *error);
// No call may be in flight.
void http_client_free(HttpClient *client);

// Every call that is sent comes back once from http_next_finished.
void http_send(HttpClient *client, HttpCall *call);
// Ends a call with FAILURE_CANCELLED, unless it has finished already.
void http_cancel(HttpClient *client, HttpCall *call);
Activity http_activity(const HttpCall *call);

// Moves the transfers on. Returns once a call has finished, a watched descriptor is readable or
// `until` has come, and may return sooner. With nothing to do it sleeps without waking.
void http_wait(HttpClient *client, Nanos until);
// NULL when there is no more.
HttpCall *http_next_finished(HttpClient *client);

// Lets another thread end http_wait. The caller drains the descriptor.
void http_watch(HttpClient *client, int descriptor);
