// An HTTP endpoint as a channel: libmicrohttpd, driven by the worker's loop.
#pragma once

#include "base/ip_address.h"
#include "plan/step_kind.h"

typedef struct {
    IpAddress address;
    uint16_t port; // 0 for any that is free
    unsigned status;
    const Part *reply; // its headers and its body
} Endpoint;

// Gives the call's task its channel, and the endpoint its port. Returns 0, or an errno.
int listener_open(Endpoint *endpoint, const Call *call, Loop *loop);
