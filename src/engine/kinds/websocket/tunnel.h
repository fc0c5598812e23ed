// The bytes of a connection that libcurl has opened, in both directions and without blocking.
#pragma once

#include "kinds/http/transfer.h"

typedef struct {
    Loop *loop;
    Transfer *transfer; // NULL once it is closed
    int socket;
    Buffer out;      // add to it only while it is empty, since TLS must be offered the same again
    size_t written;  // of `out`
    CURLcode result; // of the read or write that lost the connection; else CURLE_OK
} Tunnel;

Tunnel tunnel_of(Transfer *transfer, Loop *loop);

// How many bytes came. 0 where none has yet, or the connection is lost.
size_t tunnel_read(Tunnel *tunnel, void *bytes, size_t room);
// Whether all of `out` has left.
bool tunnel_flush(Tunnel *tunnel);
// Also waits to write, while some of `out` is left.
void tunnel_watch(const Tunnel *tunnel, bool reads, Watcher *watcher);

// Closes the connection, and returns the transfer for the caller to free.
Transfer *tunnel_close(Tunnel *tunnel);
