// All that the record and the outputs know of one call of a step, whatever its kind. The kind fills
// it in, on one thread at a time. Once it is decoded it is immutable, and any thread may hold it.
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "base/fields.h"
#include "secrets/secret_place.h"

#include <stdatomic.h>

// A body up to this size is copied and not shared, and is always searched for secrets.
enum { TRANSCRIPT_SMALL_BODY = 4 << 10 };
// The first is the cap on a body unless its step has `maxBody`.
enum { TRANSCRIPT_MAX_BODY = 8 << 20, TRANSCRIPT_MAX_FIELDS = 256 << 10 };

// What is known of a body whose bytes, read from a log, are not those that were sent: secrets are
// hidden in them, words stand for its files, or they are cut.
typedef struct {
    bool is_cut;
    size_t binary_size; // with the hash, of a binary body; else 0
    char sha256[65];
} LoggedBody;

typedef struct {
    Slice bytes;
    Blob *owner;              // one reference; NULL where the bytes are in the transcript's arena
    size_t size;              // the whole body's; more than bytes.len in a copy that left some out
    const LoggedBody *logged; // in the transcript's arena, or NULL
    bool is_growing;          // its call is in flight, and `size` is what has come so far
} Body;

// Whether the end of it, or all of it, was left out.
static inline bool body_is_partial(Body body) {
    return body.logged ? body.logged->is_cut : body.is_growing || body.bytes.len < body.size;
}

// A file in a body that is sent. Outputs show this in place of its bytes.
typedef struct {
    Slice path;          // as the plan wrote it
    Slice sha256;        // in hex
    size_t offset, size; // where its bytes lie in the body
    Slice location;      // the path as seen from the working directory
} BodyFile;

typedef enum { DIRECTION_SENT, DIRECTION_RECEIVED } Direction;

// One message or stream. An HTTP call has its request, and then its response if one came.
typedef struct {
    Direction direction;
    bool has_body;  // perhaps an empty one
    bool decoded;   // the body was decompressed
    bool truncated; // the cap cut the body, whose size is then that cap
    Nanos at;       // since the call started
    Slice label;    // "stdout", "message"; empty where the direction says enough
    Fields fields;  // such as headers, in the order in which they travelled
    Body body;
    size_t wire_size; // of a body that was received
    const BodyFile *files;
    size_t file_count;
} Part;

// Whether its body is that of a bodyFile.
static inline bool part_is_one_file(const Part *part) {
    return part->file_count == 1 && part->files->size == part->body.size;
}

typedef struct {
    Slice subject, issuer; // by RFC 4514
    int64_t expires;       // in seconds since the Unix epoch
} Certificate;

// How the other side answered. A call can have both an outcome and a failure.
typedef struct {
    bool came;
    int code;       // an HTTP status, an exit code; 0 where none came
    Slice protocol; // "HTTP/1.1", or empty
    Slice reason;   // "Not Found", or empty
} CallOutcome;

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
    Nanos deadline;            // as `started`; only in the snapshot of a call in flight
    Nanos phases[PHASE_COUNT]; // each one's own length, or PHASE_NOT_APPLICABLE
    bool connects;             // false where only PHASE_TOTAL has a meaning
    bool reused;               // its connection
} Timing;

// What a call in flight is doing.
typedef enum {
    ACTIVITY_RESOLVING,
    ACTIVITY_CONNECTING,
    ACTIVITY_HANDSHAKING,
    ACTIVITY_WRITING,
    ACTIVITY_WAITING,
    ACTIVITY_READING,
    ACTIVITY_SLEEPING,
    ACTIVITY_RUNNING, // a command
    ACTIVITY_QUERYING,
    ACTIVITY_SENDING, // a message
    ACTIVITY_RECEIVING,
} Activity;

typedef enum {
    FAILURE_NONE,
    FAILURE_CONNECT, // no status, and no time-out: what `retry: { on: [connect] }` covers
    FAILURE_DEADLINE,
    FAILURE_CANCELLED,
    FAILURE_TRANSFER, // a status came, and then the response broke off or passed a limit
    FAILURE_DECODE,   // the response came whole, but its gzip or JSON cannot be read
    FAILURE_UNMET,    // what the step waited for did not happen, so it has failed, and not errored
} FailureKind;

typedef struct {
    FailureKind kind;
    Activity activity; // at a deadline
    Slice words;       // "deadline exceeded waiting for first byte"
} Failure;

typedef enum {
    ROLE_FINAL,     // the answer to its call
    ROLE_RETRIED,   // another attempt followed
    ROLE_REDIRECT,  // a hop that was followed
    ROLE_CHALLENGE, // it was sent without credentials, and asked for them
    ROLE_RENEWAL,   // no part of its step's calls: a login that ran again for one of them
} TranscriptRole;

// The name of the note that lists the default credentials which a call's origin did not get.
#define NOTE_WITHHELD SLICE("withheld")
// That of the note which names the login of a renewal.
#define NOTE_RENEWS SLICE("renews")

typedef struct {
    atomic_uint references;
    // A call is one request that the plan asks for, with its retries and hops. It counts from 0
    // within the step: the index of a repeat, or the number of a poll.
    uint32_t call;
    TranscriptRole role;
    // The bodies received are shown as their shape alone. Only the record's thread sets it.
    atomic_bool hides_strings;
    Slice kind; // the key of its kind of step: "http"
    // The title: "GET" and a URL as it was sent, without credentials; "sleep" and "1.5s".
    Slice verb, target;
    CallOutcome outcome;
    Failure failure;
    Timing timing;
    Fields notes; // for the reader; each is named by its subject, as NOTE_WITHHELD is
    Part *parts;  // in the order of their times
    size_t part_count, part_capacity;
    const Certificate *certificate; // the peer's; NULL without TLS, or where nothing reads it
    // The secrets that its templates yielded. A compact copy has none.
    const Slice *computed;
    size_t computed_count;
    size_t max_body; // the cap on a body that it receives
    void *kind_data; // what the kind needs for a retry or a hop. A compact copy has none.
    Arena arena;     // holds all of the above but blobs
} Transcript;

static inline bool transcript_is_http(const Transcript *transcript) {
    return slice_is(transcript->kind, "http");
}

// The first part in that direction, or else an empty one.
static inline const Part *transcript_first(const Transcript *transcript, Direction direction) {
    static const Part none[] = {{.direction = DIRECTION_SENT}, {.direction = DIRECTION_RECEIVED}};
    for (size_t i = 0; i < transcript->part_count; i++)
        if (transcript->parts[i].direction == direction)
            return &transcript->parts[i];
    return &none[direction];
}

static inline const Part *transcript_request(const Transcript *transcript) {
    return transcript_first(transcript, DIRECTION_SENT);
}

static inline const Part *transcript_response(const Transcript *transcript) {
    return transcript_first(transcript, DIRECTION_RECEIVED);
}

// Empty, with one reference and every phase n/a. The kind's key must outlive it.
Transcript *transcript_new(const char *kind);
Transcript *transcript_retain(Transcript *transcript);
// Accepts NULL.
void transcript_release(Transcript *transcript);
// Hands one reference to the arena, which drops it when it is released.
void transcript_release_with(Transcript *transcript, Arena *arena);

// An empty part at the end. The first two allocate nothing; a later one may move the others.
Part *transcript_add_part(Transcript *transcript, Direction direction);
// Copies the text. An empty one adds nothing.
void transcript_add_note(Transcript *transcript, Slice name, Slice text);
// How many bytes of bodies it holds.
size_t transcript_body_bytes(const Transcript *transcript);

// A copy in as little memory as holds it, for keeping. Without `with_bodies` only their sizes stay.
Transcript *transcript_compact(const Transcript *from, bool with_bodies);

// A copy of the bytes: in the arena if they are few, and else in a blob.
Body body_copy(Slice bytes, Arena *arena);
// For a snapshot: a copy of the first TRANSCRIPT_SMALL_BODY of the bytes that have come.
Body body_so_far(Slice bytes, Arena *arena);
// Takes over the buffer's bytes, and leaves it empty.
Body body_adopt(Buffer *buffer);
// Gives `to`, whose arena that is, the body of `from` with its files.
void part_share_body(Part *to, const Part *from, Arena *arena);

// A copy that borrows nothing. Accepts NULL.
const Certificate *certificate_copy(const Certificate *certificate, Arena *arena);

const char *transcript_role_name(TranscriptRole role);
// "dns", "ttfb"
const char *phase_name(Phase phase);
// "resolving the host name", "in the TLS handshake"
const char *activity_words(Activity activity);

// The secrets in its target and in what it sent, and those in what it received.
void transcript_secrets_of_request(const Transcript *transcript, SecretList *list);
void transcript_secrets_of_response(const Transcript *transcript, SecretList *list);

// Copies those that the request's templates yielded, which no place may mark.
void transcript_secrets_keep_computed(Transcript *transcript, const SecretList *list);
