#include "kinds/http/transfer.h"

#include "kinds/http/failure.h"
#include "kinds/http/open_stream.h"
#include "value/stream_parser.h"

#include <errno.h>

static curl_off_t read_number(CURL *easy, CURLINFO info) {
    curl_off_t number = 0;
    curl_easy_getinfo(easy, info, &number);
    return number;
}

static Activity milestones_activity(const Milestones *reached, const Origin *origin, CURL *easy,
                                    size_t body_size) {
    if (reached->first_byte)
        return ACTIVITY_READING;
    if (reached->sending)
        return (size_t)read_number(easy, CURLINFO_SIZE_UPLOAD_T) < body_size ? ACTIVITY_WRITING
                                                                             : ACTIVITY_WAITING;
    if (reached->handshake)
        return ACTIVITY_HANDSHAKING;
    if (reached->socket)
        return ACTIVITY_CONNECTING;
    // With no stage of its own, it waits for a connection that another request is opening.
    return reached->lookup ? ACTIVITY_RESOLVING : origin->opening;
}

static Nanos connected_at(const Milestones *reached, const Origin *origin, CURL *easy, Nanos now) {
    if (!reached->handshake)
        return reached->sending ? reached->sending : now;
    // That milestone comes after OpenSSL has made a context, so libcurl's timer is the better one
    // where it is set, and no proxy has yet to open its tunnel.
    Nanos taken = (read_number(easy, CURLINFO_CONNECT_TIME_T) -
                   read_number(easy, CURLINFO_NAMELOOKUP_TIME_T)) *
                  MICROSECOND;
    return !origin->proxy && taken > 0 && reached->socket + taken < reached->handshake
               ? reached->socket + taken
               : reached->handshake;
}

// Fills in all but `started`. A phase that a failure cut short has the time that it took.
static void milestones_measure(const Milestones *reached, const Origin *origin, CURL *easy,
                               Timing *timing) {
    Nanos now = clock_now();
    Nanos *phases = timing->phases;
    timing->reused = reached->sending && !reached->socket;
    if (reached->lookup && !timing->reused)
        phases[PHASE_DNS] = (reached->socket ? reached->socket : now) - reached->lookup;
    else if (reached->socket && origin->needs_lookup) // the answer was at hand
        phases[PHASE_DNS] = 0;
    if (reached->socket) {
        Nanos connected = connected_at(reached, origin, easy, now);
        phases[PHASE_CONNECT] = connected - reached->socket;
        if (reached->handshake)
            phases[PHASE_TLS] = (reached->sending ? reached->sending : now) - connected;
    }
    if (reached->first_byte)
        phases[PHASE_TTFB] = reached->first_byte - reached->sending;
    phases[PHASE_TOTAL] = now - timing->started;
}

enum {
    MAX_RESTARTS = 10,
    READ_SIZE = 256 << 10, // each read of a large body also costs a poll and an ACK
    DNS_CACHE_SECONDS = 1, // so that a waitFor sees a name appear or move
};

static void close_connection_afterwards(const Transfer *transfer) {
    curl_easy_setopt(transfer->easy, CURLOPT_FORBID_REUSE, 1L);
}

// Where a reused connection dies before the response, libcurl starts over, and no option stops it.
// So each callback on the way to a connection refuses once the request has gone out.
static bool block_resend(Transfer *transfer) {
    transfer->attempt.resend_blocked = transfer->attempt.reached.sending != 0;
    return transfer->attempt.resend_blocked;
}

static void reach(Transfer *transfer, Nanos *milestone, Activity activity) {
    if (!*milestone)
        *milestone = clock_now();
    transfer->origin->opening = activity;
}

static int on_lookup(void *resolver, void *reserved, void *context) {
    (void)resolver;
    (void)reserved;
    Transfer *transfer = context;
    if (block_resend(transfer))
        return 1;
    if (transfer->origin->needs_lookup)
        reach(transfer, &transfer->attempt.reached.lookup, ACTIVITY_RESOLVING);
    return 0;
}

static curl_socket_t on_open_socket(void *context, curlsocktype purpose,
                                    struct curl_sockaddr *address) {
    (void)purpose;
    Transfer *transfer = context;
    if (block_resend(transfer))
        return CURL_SOCKET_BAD;
    if (transfer->attempt.only_reuses) {
        transfer->attempt.found_stale = true;
        return CURL_SOCKET_BAD;
    }
    reach(transfer, &transfer->attempt.reached.socket, ACTIVITY_CONNECTING);
    if (!transfer->attempt.has_reservation)
        pool_reserve(transfer->origin->pooled);
    transfer->attempt.has_reservation = true;
    int socket = connections_open(transfer->network->connections, address);
    transfer->attempt.socket_error = socket < 0 ? errno : 0;
    return socket;
}

static CURLcode on_handshake(CURL *easy, void *tls_context, void *context) {
    (void)easy;
    Transfer *transfer = context;
    reach(transfer, &transfer->attempt.reached.handshake, ACTIVITY_HANDSHAKING);
    return tls_prepare(transfer->network->tls, tls_context,
                       &transfer->origin->asked_for_certificate)
               ? CURLE_OK
               : CURLE_SSL_CERTPROBLEM;
}

static bool demands_http2(const Transfer *transfer) {
    return transfer->origin->version == HTTP_VERSION_2 && !transfer->takeover && !transfer->duplex;
}

static void learn_protocol(Transfer *transfer) {
    Origin *origin = transfer->origin;
    if (!origin->is_https)
        return;
    const struct curl_tlssessioninfo *session = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_TLS_SSL_PTR, &session);
    bool multiplexes = tls_agreed_on_http2(session->internals);
    if (origin->may_multiplex && !multiplexes)
        transfer->network->found_http1 = true;
    origin->may_multiplex = multiplexes;
    transfer->attempt.lacks_http2 = !multiplexes && demands_http2(transfer);
}

void transfer_note_answer(Transfer *transfer) {
    transfer->attempt.reached.first_byte = clock_now();
    transfer->origin->answers++;
    if (transfer->origin->is_https &&
        transfer->call->fields & NAME_BIT(name_find(SLICE("certificate"))))
        tls_read_certificate(transfer->easy, transfer->call->transcript);
}

// libcurl would wait for a body after these: another protocol begins, or the request was a HEAD
// that it sent as a POST by another name.
static bool must_end_at_head(const Transfer *transfer) {
    const Transcript *transcript = transfer->call->transcript;
    return transfer->incoming.state.status == INCOMING_SWITCHING_PROTOCOLS ||
           (transcript_request(transcript)->has_body && slice_is(transcript->verb, "HEAD"));
}

static size_t stop_reading(const Transfer *transfer) {
    close_connection_afterwards(transfer);
    return 0;
}

// Any other status may be retried, followed or shown, and so is read whole.
static void begin_stream_if_due(Transfer *transfer) {
    const IncomingState *state = &transfer->incoming.state;
    if (!open_stream_is_wanted(transfer->call) || !state->head_complete ||
        state->fault != INCOMING_OK || state->status / 100 != 2)
        return;
    transfer_describe_upgrade(transfer);
    transfer->attempt.is_streaming = true;
    transfer->network->stream_began(transfer);
}

static bool add_body(Transfer *transfer, Slice bytes) {
    if (transfer->duplex && transfer->duplex->body && transfer->incoming.state.status == 200) {
        transfer->attempt.streamed += bytes.len;
        transfer->duplex->body(transfer->duplex, bytes);
        return true;
    }
    if (!transfer->attempt.is_streaming)
        return incoming_add_body(&transfer->incoming, bytes);
    transfer->attempt.streamed += bytes.len;
    return open_stream_feed(transfer->call, bytes);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's
static size_t on_header(char *line, size_t one, size_t len, void *context) {
    (void)one;
    Transfer *transfer = context;
    Attempt *attempt = &transfer->attempt;
    if (transfer->stream.state.is_http2)
        return len;
    if (!attempt->reached.first_byte) {
        transfer_note_answer(transfer);
        if (attempt->connection)
            attempt->connection->is_http1 = true;
    }
    if (!incoming_add_line(&transfer->incoming, (Slice){line, len}))
        return stop_reading(transfer);
    begin_stream_if_due(transfer);
    attempt->ended_at_head = transfer->incoming.state.head_complete && must_end_at_head(transfer);
    return attempt->ended_at_head ? stop_reading(transfer) : len;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's
static size_t on_body(char *bytes, size_t one, size_t len, void *context) {
    (void)one;
    Transfer *transfer = context;
    return add_body(transfer, (Slice){bytes, len}) ? len : stop_reading(transfer);
}

// libcurl 7.88 may never end a transfer whose stream closed while it was sending.
static void stop_stream(Transfer *transfer) {
    if (!transfer->attempt.stopped)
        LIST_INSERT_HEAD(&transfer->network->stopped, transfer, stopped_link);
    transfer->attempt.stopped = true;
}

static void stop_reading_stream(Transfer *transfer) {
    close_connection_afterwards(transfer);
    stop_stream(transfer);
}

static void on_stream_field(Transfer *transfer, Slice name, Slice value) {
    if (!transfer->attempt.reached.first_byte)
        transfer_note_answer(transfer);
    if (!incoming_add_field(&transfer->incoming, name, value))
        stop_reading_stream(transfer);
    else if (transfer->duplex && transfer->incoming.state.head_complete)
        transfer->duplex->trailer(transfer->duplex, name, value);
}

static void on_stream_end_of_fields(Transfer *transfer) {
    incoming_end_fields(&transfer->incoming);
    begin_stream_if_due(transfer);
}

static void on_stream_body(Transfer *transfer, Slice bytes) {
    if (!transfer->attempt.stopped && !add_body(transfer, bytes))
        stop_reading_stream(transfer);
}

static const Http2Handlers STREAM_HANDLERS = {
    .field = on_stream_field,
    .end_of_fields = on_stream_end_of_fields,
    .body = on_stream_body,
    .closed = stop_stream,
};

static void end_reservation(Transfer *transfer) {
    Attempt *attempt = &transfer->attempt;
    if (attempt->has_reservation)
        pool_end_reservation(transfer->origin->pooled,
                             attempt->connection ? &attempt->connection->pooled : NULL);
    attempt->has_reservation = false;
}

static void leave_connection(Transfer *transfer) {
    end_reservation(transfer);
    if (transfer->attempt.connection)
        connections_release(transfer->attempt.connection);
    transfer->attempt.connection = NULL;
    transfer->attempt.http2 = http2_stream_take(&transfer->stream);
    if (transfer->attempt.stopped)
        LIST_REMOVE(transfer, stopped_link);
    transfer->attempt.stopped = false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the signature is libcurl's
static int on_sending(void *context, char *peer, char *local, int peer_port, int local_port) {
    (void)local;
    Transfer *transfer = context;
    Attempt *attempt = &transfer->attempt;
    if (block_resend(transfer) || attempt->found_stale)
        return CURL_PREREQFUNC_ABORT;
    Connection *connection =
        connections_find(transfer->network->connections, local_port, peer, peer_port);
    attempt->connection = connection && pool_use(&connection->pooled) ? connection : NULL;
    end_reservation(transfer);
    // libcurl takes an idle connection for alive where a 408 or a TLS alert precedes its end.
    attempt->found_stale =
        connection &&
        (!attempt->connection || (!attempt->reached.socket && connections_is_stale(connection)));
    if (attempt->found_stale) {
        close_connection_afterwards(transfer);
        return CURL_PREREQFUNC_ABORT;
    }
    if (connection && connection->pooled.users > 1)
        connections_batch(transfer->network->connections, connection);
    attempt->reached.sending = clock_now();
    if (attempt->reached.handshake)
        learn_protocol(transfer);
    if (attempt->lacks_http2) {
        close_connection_afterwards(transfer);
        return CURL_PREREQFUNC_ABORT;
    }
    http2_stream_watch(&transfer->stream, &STREAM_HANDLERS, transfer);
    if (transfer->duplex && transfer->duplex->sending)
        transfer->duplex->sending(transfer->duplex);
    return CURL_PREREQFUNC_OK;
}

static void set_callbacks(CURL *easy, Transfer *transfer) {
    curl_easy_setopt(easy, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->libcurl_error);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_FUNCTION, on_lookup);
    curl_easy_setopt(easy, CURLOPT_RESOLVER_START_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, on_open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, connections_close);
    curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, transfer->network->connections);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_FUNCTION, on_handshake);
    curl_easy_setopt(easy, CURLOPT_SSL_CTX_DATA, transfer);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_sending);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer);
}

// The roots come from tls_prepare, so libcurl loads none.
static void set_verification(CURL *easy, bool verifies) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, NULL);
    curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, NULL);
    if (verifies)
        return;
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(easy, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(easy, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
}

static CURL *new_handle(Transfer *transfer) {
    CURL *easy = curl_easy_init();
    if (!easy)
        memory_exhausted();
    set_callbacks(easy, transfer);
    set_verification(easy, tls_verifies(transfer->network->tls));
    curl_easy_setopt(easy, CURLOPT_RESOLVE, transfer->network->resolve);
    curl_easy_setopt(easy, CURLOPT_DNS_CACHE_TIMEOUT, (long)DNS_CACHE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, (long)READ_SIZE);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    // Without it, a deadline has to wait for a look-up to return.
    curl_easy_setopt(easy, CURLOPT_QUICK_EXIT, 1L);
#endif
    return easy;
}

// A handle keeps traces of a transfer that went wrong, so only one that went well is used again.
static void discard_handle(Transfer *transfer) {
    curl_easy_cleanup(transfer->easy);
    transfer->easy = NULL;
    outgoing_free(&transfer->outgoing);
}

Transfer *transfer_new(Network *network) {
    Transfer *transfer = MEMORY_NEW(Transfer);
    transfer->network = network;
    return transfer;
}

void transfer_free(Transfer *transfer) {
    leave_connection(transfer);
    discard_handle(transfer);
    incoming_free(&transfer->incoming);
    free(transfer);
}

// libcurl 7.88 crashes in curl_easy_send where the handshake has settled on HTTP/2.
static void set_connect_only(CURL *easy) {
    curl_easy_setopt(easy, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
}

static size_t on_read(char *into, size_t one, size_t room, void *context) {
    (void)one;
    Transfer *transfer = context;
    size_t len = transfer->duplex->read(transfer->duplex, into, room);
    if (len == DUPLEX_PAUSE)
        return CURL_READFUNC_PAUSE;
    transfer->attempt.has_read |= len > 0;
    return len;
}

// Before version 8.1, libcurl breaks a cleartext connection on which it is told a second time to
// start with HTTP/2. So a request is told that only once it has found none to reuse.
static void set_http2(Transfer *transfer) {
    CURL *easy = transfer->easy;
    const Origin *origin = transfer->origin;
    bool breaks = !origin->is_https && curl_version_info(CURLVERSION_NOW)->version_num < 0x080100;
    bool only_reuses = breaks && origin->answers && !transfer->restarts;
    transfer->attempt.only_reuses = only_reuses;
    curl_easy_setopt(easy, CURLOPT_HTTP_VERSION,
                     (long)(origin->is_https || only_reuses ? CURL_HTTP_VERSION_2TLS
                                                            : CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE));
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, (long)(breaks && !only_reuses));
    curl_easy_setopt(easy, CURLOPT_HTTPPROXYTUNNEL, 1L);
}

static void set_duplex(Transfer *transfer) {
    CURL *easy = transfer->easy;
    if (!transfer->duplex->read)
        return;
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, NULL);
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)-1);
    curl_easy_setopt(easy, CURLOPT_READFUNCTION, on_read);
    curl_easy_setopt(easy, CURLOPT_READDATA, transfer);
}

// A connection is known by its ports. One that has none cannot be checked before it is reused.
static void set_unix_socket(CURL *easy, const char *path) {
    curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, path);
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
}

static bool begin_attempt(Transfer *transfer) {
    const Transcript *transcript = transfer->call->transcript;
    Url url = {0};
    url_split(transcript->target, &url);
    transfer->origin = origins_find(&transfer->network->origins, &url);
    if (transfer->origin->proxy && !transfer->origin->proxy->url)
        return false;
    if (!transfer->easy)
        transfer->easy = new_handle(transfer);
    transfer->attempt = (Attempt){.earlier_answers = transfer->origin->answers};
    incoming_reset(&transfer->incoming, transcript->max_body);
    outgoing_set(&transfer->outgoing, transfer->easy, transcript, &url, transfer->origin);
    if (transfer->takeover)
        set_connect_only(transfer->easy);
    if (transfer->duplex)
        set_duplex(transfer);
    if (transfer->duplex || demands_http2(transfer))
        set_http2(transfer);
    if (transfer->network->origins.unix_socket)
        set_unix_socket(transfer->easy, transfer->network->origins.unix_socket);
    return true;
}

bool transfer_begin(Transfer *transfer, Call *call) {
    transfer->call = call;
    transfer->restarts = 0;
    call->transcript->timing.started = clock_now();
    if (begin_attempt(transfer))
        return true;
    call->transcript->timing.phases[PHASE_TOTAL] = 0;
    call->transcript->failure = failure_of_proxy_setting(transfer);
    return false;
}

Transfer *transfer_of(CURL *easy) {
    void *transfer = NULL;
    curl_easy_getinfo(easy, CURLINFO_PRIVATE, &transfer);
    return transfer;
}

Activity transfer_activity(const Transfer *transfer) {
    return milestones_activity(&transfer->attempt.reached, transfer->origin, transfer->easy,
                               transcript_request(transfer->call->transcript)->body.bytes.len);
}

bool transfer_waits_needlessly(const Transfer *transfer) {
    const Milestones *reached = &transfer->attempt.reached;
    return transfer->outgoing.waits_to_share && !transfer->origin->may_multiplex &&
           !reached->lookup && !reached->socket && !reached->sending;
}

void transfer_stop_waiting(Transfer *transfer) {
    begin_attempt(transfer);
}

void transfer_measure(const Transfer *transfer, Timing *timing) {
    milestones_measure(&transfer->attempt.reached, transfer->origin, transfer->easy, timing);
}

static void describe(Transfer *transfer, Transcript *into, bool has_ended) {
    const Milestones *reached = &transfer->attempt.reached;
    transfer_measure(transfer, &into->timing);
    Incoming *incoming = &transfer->incoming;
    Part *response = incoming_describe(incoming, into);
    if (!response)
        return;
    response->wire_size += transfer->attempt.streamed;
    response->at = reached->first_byte - into->timing.started;
    response->body = has_ended ? incoming_take_body(incoming, &into->arena)
                               : body_so_far(buffer_slice(&incoming->body), &into->arena);
}

void transfer_snapshot(Transfer *transfer, Transcript *into) {
    describe(transfer, into, false);
}

void transfer_describe_upgrade(Transfer *transfer) {
    describe(transfer, transfer->call->transcript, true);
}

static void restart(Transfer *transfer) {
    // The neighbours of a stale connection are likely stale too. Refused streams go on sharing
    // while the server answers others, or a GOAWAY would cost a handshake for each of them.
    const Attempt *attempt = &transfer->attempt;
    bool was_futile = attempt->found_stale || attempt->earlier_answers == transfer->origin->answers;
    bool fresh = attempt->found_stale || (was_futile && transfer->restarts > 1);
    transfer->restarts += was_futile;
    discard_handle(transfer);
    begin_attempt(transfer);
    if (fresh)
        curl_easy_setopt(transfer->easy, CURLOPT_FRESH_CONNECT, 1L);
}

// libcurl ends these at their headers, so an END_STREAM in a frame of its own may come too late.
static bool can_have_no_body(const Transfer *transfer) {
    int status = transfer->incoming.state.status;
    return status == 204 || status == 304 || slice_is(transfer->call->transcript->verb, "HEAD");
}

static bool is_whole(const Transfer *transfer, CURLcode result) {
    const Attempt *attempt = &transfer->attempt;
    const Incoming *incoming = &transfer->incoming;
    if (!incoming->state.head_complete || incoming->state.fault != INCOMING_OK)
        return false;
    if (incoming->body.overflowed)
        return true;
    return attempt->http2.is_http2 ? attempt->http2.ended || can_have_no_body(transfer)
                                   : result == CURLE_OK || attempt->ended_at_head;
}

// Whether the server has turned the request away for its protocol, and will now get HTTP/1.1.
static bool fall_back_to_http1(Transfer *transfer) {
    if (!transfer->attempt.http2.needs_http1 || transfer->duplex || demands_http2(transfer))
        return false;
    transfer->origin->version = HTTP_VERSION_1_1;
    transfer->origin->may_multiplex = false;
    return true;
}

bool transfer_met_full_backlog(const Transfer *transfer, CURLcode result) {
    if (!transfer->network->origins.unix_socket || result != CURLE_COULDNT_CONNECT ||
        transfer->attempt.socket_error)
        return false;
    // libcurl 7.88 takes EAGAIN for a connection in progress, and then loses the number.
    long cause = 0;
    curl_easy_getinfo(transfer->easy, CURLINFO_OS_ERRNO, &cause);
    return cause == EAGAIN || cause == 0;
}

void transfer_connect_again(Transfer *transfer) {
    leave_connection(transfer);
    discard_handle(transfer);
    begin_attempt(transfer);
}

bool transfer_conclude(Transfer *transfer, CURLcode result) {
    leave_connection(transfer);
    bool refused = (fall_back_to_http1(transfer) || transfer->attempt.http2.refused) &&
                   !transfer->attempt.reached.first_byte && !transfer->attempt.has_read;
    bool unprocessed = refused || transfer->attempt.found_stale;
    if (unprocessed && transfer->restarts < MAX_RESTARTS) {
        restart(transfer);
        return false;
    }
    bool whole = is_whole(transfer, result);
    describe(transfer, transfer->call->transcript, true);
    if (!whole) {
        transfer->call->transcript->failure =
            unprocessed ? failure_of_refusals(transfer) : failure_of_result(transfer, result);
        transfer->call->transcript->failure.activity = transfer_activity(transfer);
    }
    if (!whole || result != CURLE_OK)
        discard_handle(transfer);
    else if (transfer->restarts)
        curl_easy_setopt(transfer->easy, CURLOPT_FRESH_CONNECT, 0L);
    return true;
}

static void suggest_open(Transcript *transcript) {
    Failure *failure = &transcript->failure;
    if (failure->kind == FAILURE_DEADLINE && transcript_is_http(transcript) &&
        transcript->outcome.code / 100 == 2 &&
        stream_format_of(transcript_response(transcript)->fields) != STREAM_LINES)
        failure->words = arena_format(
            &transcript->arena,
            "%.*s; this is a stream, so give the step open: NAME, and read it with receive",
            SLICE_ARG(failure->words));
}

void transfer_abandon(Transfer *transfer, FailureKind kind) {
    leave_connection(transfer);
    // A server that has answered in full need not read the rest of the request.
    if (kind != FAILURE_DEADLINE || !is_whole(transfer, CURLE_OPERATION_TIMEDOUT))
        transfer->call->transcript->failure = failure_of_interruption(transfer, kind);
    describe(transfer, transfer->call->transcript, true);
    suggest_open(transfer->call->transcript);
    discard_handle(transfer);
}
