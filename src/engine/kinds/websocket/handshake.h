// What a WebSocket's handshake says, by RFC 6455: the request, and whether a 101 accepts it.
#pragma once

#include "record/transcript.h"

#define HANDSHAKE_PROTOCOL SLICE("Sec-WebSocket-Protocol")

// Whether vero alone decides this header.
bool handshake_sets_header(Slice name);

// Makes a handshake of an HTTP request, or gives one that is sent again a new key.
void handshake_prepare(Transcript *transcript);
void handshake_write(const Transcript *transcript, Buffer *out);

// Why the transcript's 101 opens no WebSocket, in its arena. Empty where it does.
Slice handshake_fault(Transcript *transcript);
