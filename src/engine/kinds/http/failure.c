#include "kinds/http/failure.h"

#include <errno.h>
#include <inttypes.h>
#include <openssl/x509.h>

// CURLE_TOO_LARGE, which libcurl 7.88 lacks: it says that it is out of memory.
enum { RESULT_TOO_LARGE = 100 };

static Arena *arena_of(const Transfer *transfer) {
    return &transfer->call->transcript->arena;
}

static long read_number(const Transfer *transfer, CURLINFO info) {
    long number = 0;
    curl_easy_getinfo(transfer->easy, info, &number);
    return number;
}

// Some causes show only in the text that libcurl, OpenSSL or the system gave.
static bool mentions(const Transfer *transfer, const char *text) {
    return strcasestr(transfer->libcurl_error, text) != NULL;
}

static const char *library_words(const Transfer *transfer, CURLcode result) {
    const char *text = transfer->libcurl_error;
    const char *reason = strstr(text, "routines::"); // what precedes it is OpenSSL's numbering
    return reason ? reason + strlen("routines::") : *text ? text : curl_easy_strerror(result);
}

static bool was_reset(const Transfer *transfer) {
    long cause = read_number(transfer, CURLINFO_OS_ERRNO);
    return cause == ECONNRESET || cause == EPIPE || mentions(transfer, strerror(ECONNRESET)) ||
           mentions(transfer, strerror(EPIPE));
}

static const char *ending(const Transfer *transfer) {
    return was_reset(transfer) ? "reset" : "closed";
}

static bool is_lost_connection(const Transfer *transfer, CURLcode result) {
    // libcurl 8 gives this code and no words where the connection ends before any of the body.
    if (result == CURLE_HTTP2 && !transfer->libcurl_error[0])
        return true;
    return transfer->attempt.resend_blocked || result == CURLE_OK || result == CURLE_GOT_NOTHING ||
           result == CURLE_RECV_ERROR || result == CURLE_SEND_ERROR || result == CURLE_PARTIAL_FILE;
}

static const char *peer(const Transfer *transfer) {
    if (transfer->network->origins.unix_socket)
        return arena_format(arena_of(transfer), "%s (from --unix-socket)",
                            transfer->network->origins.unix_socket)
            .data;
    const Proxy *proxy = transfer->origin->proxy;
    return proxy ? arena_format(arena_of(transfer), "the proxy %s (from %s)", proxy->address.data,
                                proxy->variable)
                       .data
                 : transfer->origin->address.data;
}

static Slice explain_no_connection(const Transfer *transfer) {
    Arena *arena = arena_of(transfer);
    int cause = transfer->attempt.socket_error;
    if (!cause)
        cause = (int)read_number(transfer, CURLINFO_OS_ERRNO);
    switch (cause) {
    case ECONNREFUSED:
        return arena_format(arena, "connection refused: nothing is listening at %s",
                            peer(transfer));
    case EHOSTUNREACH:
    case ENETUNREACH:
        return arena_format(arena, "no route to %s", peer(transfer));
    case EMFILE:
    case ENFILE:
        return arena_format(arena, "cannot connect to %s: too many open files; lower --jobs",
                            peer(transfer));
    default:
        return arena_format(arena, "cannot connect to %s: %s", peer(transfer),
                            cause ? strerror(cause) : "no address of it answered");
    }
}

static const char *certificate_fault(const Transfer *transfer, long fault) {
    switch (fault) {
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
    case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
    case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
    case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
    case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
        return NULL;
    case X509_V_ERR_CERT_HAS_EXPIRED:
        return "has expired";
    case X509_V_ERR_CERT_NOT_YET_VALID:
        return "is not valid yet";
    case X509_V_OK: // the chain is sound, and libcurl checks the name
    case X509_V_ERR_UNSPECIFIED:
        return arena_format(arena_of(transfer), "is for another host, not %.*s",
                            SLICE_ARG(transfer->origin->host))
            .data;
    default:
        return arena_format(arena_of(transfer), "is not valid (%s)",
                            X509_verify_cert_error_string(fault))
            .data;
    }
}

static Slice explain_certificate(const Transfer *transfer) {
    const Proxy *proxy = transfer->origin->proxy;
    bool is_proxys = proxy && proxy->is_https && !read_number(transfer, CURLINFO_HTTP_CONNECTCODE);
    if (is_proxys)
        return arena_format(arena_of(transfer),
                            "TLS handshake failed: the certificate of %s is not trusted; pass its "
                            "CA with --ca-cert, or accept it with --insecure-skip-verify",
                            peer(transfer));
    const char *fault =
        certificate_fault(transfer, read_number(transfer, CURLINFO_SSL_VERIFYRESULT));
    if (!fault)
        return SLICE("TLS handshake failed: the certificate is signed by an unknown authority; "
                     "pass its CA with --ca-cert");
    return arena_format(arena_of(transfer),
                        "TLS handshake failed: the certificate %s; accept it anyway with "
                        "--insecure-skip-verify",
                        fault);
}

// libcurl words the server's alert about an expired client certificate as a fault in the server's.
static bool got_alert(const Transfer *transfer) {
    return mentions(transfer, " alert ") ||
           mentions(transfer, "SSL certificate verification failed");
}

// In TLS 1.3 the server's verdict on a client comes after the request has left, and a reset may
// overtake its alert.
static bool rejected_client(const Transfer *transfer, CURLcode result) {
    return transfer->origin->asked_for_certificate && transfer->origin->answers == 0 &&
           (result == CURLE_SSL_CONNECT_ERROR || result == CURLE_HTTP2 ||
            result == CURLE_SSL_CLIENTCERT ||
            (result == CURLE_PEER_FAILED_VERIFICATION && got_alert(transfer)) ||
            is_lost_connection(transfer, result));
}

static Slice explain_client_certificate(const Transfer *transfer, CURLcode result) {
    if (!tls_has_client_certificate(transfer->network->tls))
        return SLICE("TLS handshake failed: the server requires a client certificate; pass one "
                     "with --client-cert");
    if (result == CURLE_SSL_CONNECT_ERROR || got_alert(transfer))
        return SLICE("TLS handshake failed: the server refused the client certificate; check "
                     "--client-cert");
    return arena_format(arena_of(transfer),
                        "the server %s the connection before answering; it may have refused the "
                        "client certificate, so check --client-cert",
                        ending(transfer));
}

static Slice explain_handshake(const Transfer *transfer, CURLcode result) {
    if (mentions(transfer, "wrong version number") || mentions(transfer, "packet length too long"))
        return SLICE("TLS handshake failed: the port speaks plain HTTP, not TLS; use http:// in "
                     "the URL");
    if (was_reset(transfer) || mentions(transfer, "SSL_ERROR_SYSCALL") ||
        mentions(transfer, "unexpected eof"))
        return arena_format(arena_of(transfer),
                            "TLS handshake failed: the server %s the connection; if the port "
                            "speaks plain HTTP, use http:// in the URL",
                            ending(transfer));
    return arena_format(arena_of(transfer), "TLS handshake failed: %s",
                        library_words(transfer, result));
}

static Slice explain_unsent(const Transfer *transfer, CURLcode result) {
    Arena *arena = arena_of(transfer);
    long tunnel_status = read_number(transfer, CURLINFO_HTTP_CONNECTCODE);
    if (tunnel_status >= 300)
        return arena_format(arena, "%s refused a tunnel to %s with status %ld", peer(transfer),
                            transfer->origin->address.data, tunnel_status);
    switch (result) {
    case CURLE_COULDNT_RESOLVE_HOST:
        return arena_format(arena, "unknown host: the name %.*s does not resolve",
                            SLICE_ARG(transfer->origin->host));
    case CURLE_COULDNT_RESOLVE_PROXY:
        return arena_format(arena, "unknown host: the name of %s does not resolve", peer(transfer));
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
        return explain_no_connection(transfer);
    case CURLE_PEER_FAILED_VERIFICATION:
        return explain_certificate(transfer);
    case CURLE_SSL_CERTPROBLEM:
        return SLICE("TLS handshake failed: OpenSSL will not use the certificate from "
                     "--client-cert, whose key or signature may be too weak");
    default:
        if (transfer->attempt.reached.handshake)
            return explain_handshake(transfer, result);
        return arena_format(arena, "cannot connect to %s: %s", peer(transfer),
                            library_words(transfer, result));
    }
}

static Slice explain_fault(IncomingFault fault) {
    switch (fault) {
    case INCOMING_BAD_HEADER:
        return SLICE("the response has a malformed header line");
    case INCOMING_BAD_LENGTH:
        return SLICE("the response's Content-Length is not one valid number");
    case INCOMING_HEADERS_TOO_LARGE:
        return SLICE("the response's headers are over the limit of 256 KiB");
    default:
        return SLICE("the server's answer is not HTTP; check the URL's port and scheme");
    }
}

// The faults that libcurl finds before a line reaches us.
static IncomingFault fault_of(const Transfer *transfer, CURLcode result) {
    const IncomingState *state = &transfer->incoming.state;
    if (state->fault != INCOMING_OK)
        return state->fault;
    if (mentions(transfer, "Too large response headers"))
        return INCOMING_HEADERS_TOO_LARGE;
    if (result != CURLE_WEIRD_SERVER_REPLY && result != CURLE_UNSUPPORTED_PROTOCOL)
        return INCOMING_OK;
    if (mentions(transfer, "Content-Length"))
        return INCOMING_BAD_LENGTH;
    return state->in_head ? INCOMING_BAD_HEADER : INCOMING_NOT_HTTP;
}

static Slice explain_lost_connection(const Transfer *transfer) {
    Arena *arena = arena_of(transfer);
    const IncomingState *state = &transfer->incoming.state;
    size_t received = transcript_response(transfer->call->transcript)->wire_size;
    if (state->status == 0)
        return arena_format(
            arena, "the server %s the connection before answering%s", ending(transfer),
            transfer->attempt.reached.socket ? "" : "; it may have acted on the request");
    if (!state->head_complete)
        return arena_format(arena, "the server %s the connection in the middle of the headers",
                            ending(transfer));
    if (state->has_length && !state->chunked && received < state->length)
        return arena_format(arena,
                            "the body is shorter than its Content-Length: the server %s the "
                            "connection after %zu of %" PRIu64 " bytes",
                            ending(transfer), received, state->length);
    return arena_format(arena, "the server %s the connection before the %s, after %zu bytes",
                        ending(transfer), state->chunked ? "last chunk" : "end of the body",
                        received);
}

static Slice explain_reset_stream(const Transfer *transfer) {
    const char *code = http2_stream_error_name(transfer->attempt.http2.error);
    if (transfer->incoming.state.status == 0)
        return arena_format(arena_of(transfer),
                            "the server reset the HTTP/2 stream (%s) before answering", code);
    return arena_format(arena_of(transfer),
                        "the server reset the HTTP/2 stream (%s) before the end of the body, after "
                        "%zu bytes",
                        code, transcript_response(transfer->call->transcript)->wire_size);
}

static Slice explain_sent(const Transfer *transfer, CURLcode result) {
    Arena *arena = arena_of(transfer);
    const IncomingState *state = &transfer->incoming.state;
    IncomingFault fault = fault_of(transfer, result);
    if (transfer->origin->version == HTTP_VERSION_2 && !transfer->origin->is_https &&
        !transfer->origin->answers && !transfer->takeover && !transfer->attempt.http2.reset)
        return SLICE("the server gave no answer in HTTP/2; if it speaks only HTTP/1.1, leave out "
                     "--http-version 2");
    if (fault != INCOMING_OK)
        return explain_fault(fault);
    if (transfer->attempt.http2.reset)
        return explain_reset_stream(transfer);
    if (result == CURLE_OUT_OF_MEMORY || (int)result == RESULT_TOO_LARGE)
        return state->in_head
                   ? SLICE("the response's headers are over a limit: 100 KiB for one "
                           "line, 256 KiB or 5000 lines in all")
                   : SLICE("the headers of the request or of its response are too large");
    if (state->chunked && result != CURLE_PARTIAL_FILE && mentions(transfer, "chunk"))
        return SLICE("the body's chunked encoding is malformed");
    if (is_lost_connection(transfer, result))
        return explain_lost_connection(transfer);
    if (result == CURLE_HTTP2 || result == CURLE_HTTP2_STREAM)
        return arena_format(arena, "the HTTP/2 stream broke off before %s (%s)",
                            state->status ? "the end of the response" : "an answer",
                            library_words(transfer, result));
    return arena_format(arena, "the transfer failed: %s", library_words(transfer, result));
}

Failure failure_of_result(const Transfer *transfer, CURLcode result) {
    Failure failure = {.kind =
                           transfer->incoming.state.status ? FAILURE_TRANSFER : FAILURE_CONNECT};
    if (transfer->attempt.lacks_http2)
        failure.words = SLICE("the server does not offer HTTP/2; leave out --http-version 2");
    else if (rejected_client(transfer, result))
        failure.words = explain_client_certificate(transfer, result);
    else if (transfer->attempt.reached.sending)
        failure.words = explain_sent(transfer, result);
    else
        failure.words = explain_unsent(transfer, result);
    return failure;
}

Failure failure_of_refusals(const Transfer *transfer) {
    return (Failure){
        .kind = FAILURE_CONNECT,
        .words = arena_format(arena_of(transfer),
                              "the server refused the request %u times without processing it",
                              transfer->restarts + 1),
    };
}

Failure failure_of_proxy_setting(const Transfer *transfer) {
    return (Failure){
        .kind = FAILURE_CONNECT,
        .words =
            arena_format(arena_of(transfer), "%s is not the URL of an http, https or socks5 proxy",
                         transfer->origin->proxy->variable),
    };
}

Failure failure_of_interruption(const Transfer *transfer, FailureKind kind) {
    Activity activity = transfer_activity(transfer);
    return (Failure){
        .kind = kind,
        .activity = activity,
        .words = arena_format(arena_of(transfer), "%s %s",
                              kind == FAILURE_DEADLINE ? "deadline exceeded" : "cancelled",
                              activity_words(activity)),
    };
}
