// A response as it arrives, line by line and piece by piece, within the limits on its size. One
// Incoming reads many responses in turn, and keeps its memory. A zeroed one is ready for its first
// reset.
#pragma once

#include "base/vector.h"
#include "record/transcript.h"

// For a response that brings none, as in HTTP/2: "Not Found", or "" for an unregistered code.
const char *reason_phrase(int status);

enum { INCOMING_SWITCHING_PROTOCOLS = 101 }; // the one 1xx status that is final

typedef enum {
    INCOMING_OK,
    INCOMING_NOT_HTTP,
    INCOMING_BAD_HEADER,
    INCOMING_BAD_LENGTH,
    INCOMING_HEADERS_TOO_LARGE,
} IncomingFault;

typedef struct {
    size_t name_len, value_len;
} FieldLengths;

// What is known of the response so far.
typedef struct {
    int status; // of the final response; 0 while there are only interim ones
    const char *protocol;
    bool in_head;       // between a status line and its blank line
    bool head_complete; // the final response's
    bool chunked;
    bool has_length;
    uint64_t length;
    size_t head_size; // interim responses and trailers included
    size_t reason_len;
    IncomingFault fault;
} IncomingState;

typedef struct {
    IncomingState state;
    Buffer head; // the reason, then each name and value, with nothing between
    VECTOR(FieldLengths) fields;
    size_t max_body;
    Buffer body; // overflowed where the cap cut it
} Incoming;

void incoming_reset(Incoming *incoming, size_t max_body);
void incoming_free(Incoming *incoming);

// Each returns false where reading must stop: at a fault, or at the cap on a body.
bool incoming_add_line(Incoming *incoming, Slice line);
bool incoming_add_field(Incoming *incoming, Slice name, Slice value); // HTTP/2 has no lines
bool incoming_add_body(Incoming *incoming, Slice bytes);
// After each block of HTTP/2 fields: interim, final or trailing.
void incoming_end_fields(Incoming *incoming);

// Gives the transcript its outcome and its response, less the body. NULL where no status has come.
Part *incoming_describe(const Incoming *incoming, Transcript *transcript);
Body incoming_take_body(Incoming *incoming, Arena *arena);
