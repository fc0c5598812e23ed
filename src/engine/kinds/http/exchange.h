// One request and its response, as plain data. One thread at a time builds an exchange; once it is
// decoded it is immutable, and any thread may hold a reference.
#pragma once

#include "base/blob.h"
#include "base/clock.h"
#include "base/fields.h"

#include <stdatomic.h>

enum { EXCHANGE_MAX_BODY = 8 << 20, EXCHANGE_MAX_HEADERS = 256 << 10 };

// What is known of a body whose bytes, read from a log, are not those that were sent: secrets are
// hidden in them, words stand for its files, or they are cut.
typedef struct {
    bool is_cut;
    size_t binary_size; // with the hash, of a binary body; else 0
    char sha256[65];
} LoggedBody;

typedef struct {
    Slice bytes;
    Blob *owner;              // one reference; NULL where the bytes are in the exchange's arena
    size_t size;              // the whole body's; more than bytes.len in a copy that left some out
    const LoggedBody *logged; // in the exchange's arena, or NULL
} Body;

// Whether the end of it, or all of it, was left out.
static inline bool body_is_partial(Body body) {
    return body.logged ? body.logged->is_cut : body.bytes.len < body.size;
}

// A file in a request's body. Outputs show this in place of its bytes.
typedef struct {
    Slice path;          // as the plan wrote it
    Slice sha256;        // in hex
    size_t offset, size; // where its bytes lie in the body
    Slice location;      // the path as seen from the working directory
} BodyFile;

typedef struct {
    Slice method;
    Slice url;      // percent-encoded as sent, with no credentials and no fragment
    Fields headers; // as sent and in that order, without the Host and Content-Length that are added
    size_t jar_len; // how many bytes at the end of the Cookie header came from a jar
    Slice withheld; // the default credentials that its origin did not get: "Authorization, Cookie"
    bool has_body;
    Body body;
    const BodyFile *files;
    size_t file_count;
} Request;

// Whether its body is that of a bodyFile.
static inline bool request_is_one_file(const Request *request) {
    return request->file_count == 1 && request->files->size == request->body.size;
}

typedef enum { PROTOCOL_NONE, PROTOCOL_HTTP_1_0, PROTOCOL_HTTP_1_1, PROTOCOL_HTTP_2 } Protocol;

typedef struct {
    Slice subject, issuer; // by RFC 4514
    int64_t expires;       // in seconds since the Unix epoch
} Certificate;

typedef struct {
    int status; // 0 where none came
    Protocol protocol;
    Slice reason;   // the server's, or the standard one where it sent none
    Fields headers; // of the final response, as received and in that order
    Body body;      // decompressed, once decoded
    size_t wire_size;
    bool gzipped;                   // the body was decompressed
    bool truncated;                 // the cap cut the body
    const Certificate *certificate; // the server's; NULL without TLS, or where nothing reads it
} Response;

typedef enum {
    PHASE_DNS,
    PHASE_CONNECT,
    PHASE_TLS,
    PHASE_TTFB,
    PHASE_TOTAL,
    PHASE_COUNT,
} Phase;

#define PHASE_NOT_APPLICABLE ((Nanos)-1)

typedef struct {
    Nanos started;             // on clock_now(); in a record, since the run began
    Nanos phases[PHASE_COUNT]; // each one's own length, or PHASE_NOT_APPLICABLE
    bool reused;
} Timing;

// What a request in flight is doing.
typedef enum {
    ACTIVITY_RESOLVING,
    ACTIVITY_CONNECTING,
    ACTIVITY_HANDSHAKING,
    ACTIVITY_WRITING,
    ACTIVITY_WAITING,
    ACTIVITY_READING,
} Activity;

typedef enum {
    FAILURE_NONE,
    FAILURE_CONNECT, // no status, and no time-out: what `retry: { on: [connect] }` covers
    FAILURE_DEADLINE,
    FAILURE_CANCELLED,
    FAILURE_TRANSFER, // a status came, and then the response broke off or passed a limit
    FAILURE_DECODE,   // the response came whole, but its gzip or JSON cannot be read
} FailureKind;

typedef struct {
    FailureKind kind;
    Activity activity; // at a deadline
    Slice words;       // "deadline exceeded waiting for first byte"
} Failure;

typedef enum {
    ROLE_FINAL,    // the answer to its call
    ROLE_RETRIED,  // another attempt followed
    ROLE_REDIRECT, // a hop that was followed
} ExchangeRole;

typedef struct {
    atomic_uint references;
    // A call is one request that the plan asks for, with its retries and hops. It counts from 0
    // within the step: the index of a repeat, or the number of a poll.
    uint32_t call;
    ExchangeRole role;
    Request request;
    Response response;
    Timing timing;
    Failure failure;
    // The secrets that the request's templates yielded. A compact copy has none.
    const Slice *computed;
    size_t computed_count;
    // The response's body is shown as its shape alone. Only the record's thread sets it.
    atomic_bool hides_strings;
    const struct Signer *signer; // for its retries and hops; NULL unless it has awsSigV4
    Arena arena;                 // holds all of the above but blobs
} Exchange;

// Empty, with one reference and every phase n/a.
Exchange *exchange_new(void);
Exchange *exchange_retain(Exchange *exchange);
// Accepts NULL.
void exchange_release(Exchange *exchange);
// Hands one reference to the arena, which drops it when it is released.
void exchange_release_with(Exchange *exchange, Arena *arena);

// A copy in as little memory as holds it, for keeping. Without `with_bodies` only their sizes stay.
Exchange *exchange_compact(const Exchange *exchange, bool with_bodies);

// A copy of the bytes: in the arena if they are few, and else in a blob.
Body body_copy(Slice bytes, Arena *arena);
// Takes over the buffer's bytes, and leaves it empty.
Body body_adopt(Buffer *buffer);
// Gives `to` the body of `from`, with its files.
void exchange_share_request_body(Exchange *to, const Request *from);

// A copy that borrows nothing. Accepts NULL.
const Certificate *certificate_copy(const Certificate *certificate, Arena *arena);

// "HTTP/1.1", "HTTP/2.0"
const char *protocol_name(Protocol protocol);
const char *exchange_role_name(ExchangeRole role);
// "dns", "ttfb"
const char *phase_name(Phase phase);
// "resolving the host name", "in the TLS handshake"
const char *activity_words(Activity activity);
