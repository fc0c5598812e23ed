// A libcurl handle and the one request that it carries at a time. It lets libcurl send the request
// once, and says when the server provably has not processed it.
#pragma once

#include "kinds/http/http2_stream.h"
#include "kinds/http/incoming.h"
#include "kinds/http/outgoing.h"

#include "kinds/http/route.h"
#include "kinds/http/tls.h"

// When a request reached each stage, on clock_now(), or 0. Its phases and activity follow from it.
typedef struct {
    Nanos lookup, socket, handshake;
    Nanos sending; // it has a connection, and bytes may have left
    Nanos first_byte;
} Milestones;

// What the transfers of one client share.
typedef struct {
    // The headers of a stream have come, and the transfer is to get the stream's own call.
    void (*stream_began)(Transfer *transfer);
    Connections *connections;
    Tls *tls;
    Origins origins;
    struct curl_slist *resolve;
    bool found_http1; // an origin has stopped being `may_multiplex` since this was cleared
    LIST_HEAD(, Transfer) stopped; // to be concluded without waiting for libcurl to end them
} Network;

// One try at getting the request to the server.
typedef struct {
    Milestones reached;
    Connection *connection; // from the time of sending
    bool has_reservation;   // in the pool, for a connection that it is opening
    bool found_stale;       // the server had closed the connection, so nothing was sent
    bool only_reuses;       // a new connection would not speak HTTP/2, so it counts as stale
    bool has_read;          // bytes from its duplex, which cannot be read again
    bool lacks_http2;       // which the command line demands, so nothing was sent
    bool resend_blocked;
    bool ended_at_head; // the response is whole, though libcurl was stopped
    bool is_streaming;  // its body goes to a channel
    size_t streamed;    // bytes of that
    bool stopped;       // it is on the network's list
    Http2State http2;   // once the handle has left the multi handle
    int socket_error;
    size_t earlier_answers; // the origin's, when it began
} Attempt;

typedef struct Transfer {
    struct Transfer *prev, *next; // among the client's in flight
    Timer deadline;
    Timer pause; // before it knocks at a full Unix socket again
    Network *network;
    CURL *easy; // NULL until it is needed
    Call *call;
    Takeover *takeover; // NULL where libcurl sends the request
    Duplex *duplex;     // or NULL
    Origin *origin;
    unsigned restarts; // less those after a refusal by a server that was answering others
    Attempt attempt;
    Http2Stream stream;
    LIST_ENTRY(Transfer) stopped_link;
    Outgoing outgoing;
    Incoming incoming;
    char libcurl_error[CURL_ERROR_SIZE];
} Transfer;

Transfer *transfer_new(Network *network);
void transfer_free(Transfer *transfer);

// Readies `easy` for the multi handle. False where the call has failed without being sent.
bool transfer_begin(Transfer *transfer, Call *call);
Transfer *transfer_of(CURL *easy);
Activity transfer_activity(const Transfer *transfer);
void transfer_measure(const Transfer *transfer, Timing *timing);
// Gives a copy of its transcript the phases and the response so far.
void transfer_snapshot(Transfer *transfer, Transcript *into);
// Gives its own transcript the same, for a response after which the connection stays open.
void transfer_describe_upgrade(Transfer *transfer);
// For a Takeover: the first byte of the response has come.
void transfer_note_answer(Transfer *transfer);
// Whether it waits to share a connection that has turned out to carry one request at a time.
bool transfer_waits_needlessly(const Transfer *transfer);

// The rest are for a handle that has left the multi handle.

// Readies `easy` to start again, without waiting.
void transfer_stop_waiting(Transfer *transfer);
// Where TCP would try again by itself, a Unix socket with a full backlog refuses to connect.
bool transfer_met_full_backlog(const Transfer *transfer, CURLcode result);
// Readies `easy` to start again after that.
void transfer_connect_again(Transfer *transfer);
// Fills in the transcript and returns true, or readies `easy` to start again and returns false.
bool transfer_conclude(Transfer *transfer, CURLcode result);
// Fills in the transcript with what has come, and FAILURE_DEADLINE or FAILURE_CANCELLED.
void transfer_abandon(Transfer *transfer, FailureKind kind);
