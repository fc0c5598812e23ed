// An open WebSocket as a channel: wslay's frames over a tunnel.
#pragma once

#include "kinds/websocket/tunnel.h"

// Those of one worker.
typedef struct {
    Loop *loop;
    void *http;                     // the client that connects them
    LIST_HEAD(, WebSocket) closing; // their tasks have ended, and the server has yet to agree
} WebSockets;

// Gives the call's task its channel, which takes over the tunnel. `early` came with the 101.
void websocket_open(WebSockets *websockets, const Call *call, Tunnel tunnel, Slice early);
// Gives it one that is closed, so that a later step can say why.
void websocket_open_refused(const Call *call);

// Stops waiting for those that are closing.
void websockets_end(WebSockets *websockets);
