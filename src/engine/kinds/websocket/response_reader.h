// Finds the lines and the body of an HTTP/1.1 response in the bytes of a connection. libcurl would
// do this, but it cannot then hand the connection over.
#pragma once

#include "kinds/http/incoming.h"

typedef enum {
    READING_HEAD,
    READING_COUNTED_BODY,
    READING_BODY_TO_CLOSE,
    READING_CHUNK_SIZE,
    READING_CHUNK,
    READING_CHUNK_END,
    READING_DONE,     // the response is whole, or cut at the cap on a body
    READING_BAD_HEAD, // the Incoming has the fault
    READING_BAD_CHUNK,
} ReadingStage;

// A zeroed one is ready. Its user frees `line`.
typedef struct {
    ReadingStage stage;
    uint64_t left; // of a counted body or a chunk
    Buffer line;
} ResponseReader;

static inline bool response_reader_wants_more(const ResponseReader *reader) {
    return reader->stage < READING_DONE;
}

// Returns what follows the response, such as the first frames after a 101.
Slice response_reader_add(ResponseReader *reader, Incoming *incoming, Slice bytes);
