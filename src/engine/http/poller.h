// Waits, on epoll, for the sockets and the timer of a libcurl multi handle.
#pragma once

#include "base/clock.h"

#include <curl/curl.h>

typedef struct Poller Poller;

// NULL with errno set. It must outlive the multi handle.
Poller *poller_new(CURLM *multi);
void poller_free(Poller *poller);

// A descriptor of someone else's, which ends a wait when it is readable.
void poller_watch(Poller *poller, int descriptor);

// Between these two a socket stays in epoll while it is idle, which saves each request two system
// calls.
void poller_keep(Poller *poller, int socket);
void poller_forget(Poller *poller, int socket);

// Lets libcurl do what is due, which includes starting the transfers that were just added.
void poller_run_timer(Poller *poller);
bool poller_timer_is_due(const Poller *poller);
// Sleeps until a descriptor is ready, the timer is due or `until` has come.
void poller_wait(Poller *poller, Nanos until);
// Hands libcurl the next socket that the wait found ready. False when there is no more.
bool poller_run_next(Poller *poller);
