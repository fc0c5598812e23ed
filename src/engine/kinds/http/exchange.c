#include "kinds/http/exchange.h"

#include "base/memory.h"

// Holds a usual request, the headers of its response and a small body.
enum { INLINE_STORAGE = 1600 };
enum { LARGEST_BODY_IN_ARENA = 4096 };

static Exchange *allocate(size_t storage) {
    Exchange *exchange = memory_alloc(sizeof *exchange + storage);
    *exchange = (Exchange){.references = 1, .arena = arena_over(exchange + 1, storage)};
    return exchange;
}

Exchange *exchange_new(void) {
    Exchange *exchange = allocate(INLINE_STORAGE);
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        exchange->timing.phases[phase] = PHASE_NOT_APPLICABLE;
    return exchange;
}

Exchange *exchange_retain(Exchange *exchange) {
    atomic_fetch_add_explicit(&exchange->references, 1, memory_order_relaxed);
    return exchange;
}

void exchange_release(Exchange *exchange) {
    if (!exchange || atomic_fetch_sub_explicit(&exchange->references, 1, memory_order_acq_rel) > 1)
        return;
    blob_release(exchange->request.body.owner);
    blob_release(exchange->response.body.owner);
    arena_free(&exchange->arena);
    free(exchange);
}

static void release_resource(void *exchange) {
    exchange_release(exchange);
}

void exchange_release_with(Exchange *exchange, Arena *arena) {
    arena_on_release(arena, release_resource, exchange);
}

Body body_copy(Slice bytes, Arena *arena) {
    if (bytes.len <= LARGEST_BODY_IN_ARENA)
        return (Body){.bytes = arena_copy(arena, bytes), .size = bytes.len};
    Buffer copy = {.ceiling = bytes.len};
    buffer_append(&copy, bytes);
    return body_adopt(&copy);
}

static Body share_body(Body body, Arena *arena) {
    if (!blob_retain(body.owner))
        body.bytes = arena_copy(arena, body.bytes);
    if (body.logged)
        body.logged = arena_duplicate(arena, body.logged, sizeof *body.logged);
    return body;
}

Body body_adopt(Buffer *buffer) {
    if (!buffer->len) {
        buffer_free(buffer);
        return (Body){.bytes = SLICE("")};
    }
    Blob *blob = blob_adopt(buffer);
    return (Body){.bytes = blob_bytes(blob), .owner = blob, .size = blob_bytes(blob).len};
}

void exchange_share_request_body(Exchange *to, const Request *from) {
    BodyFile *files = ARENA_COPY_ARRAY(&to->arena, from->files, from->file_count);
    for (size_t i = 0; i < from->file_count; i++) {
        files[i].path = arena_copy(&to->arena, files[i].path);
        files[i].sha256 = arena_copy(&to->arena, files[i].sha256);
        files[i].location = arena_copy(&to->arena, files[i].location);
    }
    to->request.has_body = from->has_body;
    to->request.body = share_body(from->body, &to->arena);
    to->request.files = files;
    to->request.file_count = from->file_count;
}

// What arena_copy takes, with its NUL and padding.
static size_t room_for_text(Slice text) {
    return (text.len / ARENA_ALIGNMENT + 1) * ARENA_ALIGNMENT;
}

static size_t room_for_fields(Fields fields) {
    size_t room = fields.count * sizeof(Field);
    for (size_t i = 0; i < fields.count; i++)
        room += room_for_text(fields.items[i].name) + room_for_text(fields.items[i].value);
    return room;
}

static size_t room_for_message(Fields headers, Body body) {
    return room_for_fields(headers) + room_for_text(body.owner ? SLICE("") : body.bytes) +
           (body.logged ? sizeof *body.logged : 0);
}

static size_t room_for_request(const Request *request) {
    size_t room = room_for_text(request->method) + room_for_text(request->url) +
                  room_for_message(request->headers, request->body) +
                  (request->withheld.len ? room_for_text(request->withheld) : 0);
    for (size_t i = 0; i < request->file_count; i++) {
        const BodyFile *file = &request->files[i];
        room += sizeof *file + room_for_text(file->path) + room_for_text(file->sha256) +
                room_for_text(file->location);
    }
    return room;
}

static size_t room_for_certificate(const Certificate *certificate) {
    return certificate ? sizeof *certificate + room_for_text(certificate->subject) +
                             room_for_text(certificate->issuer)
                       : 0;
}

const Certificate *certificate_copy(const Certificate *certificate, Arena *arena) {
    if (!certificate)
        return NULL;
    Certificate *copy = ARENA_NEW(arena, Certificate);
    *copy = (Certificate){arena_copy(arena, certificate->subject),
                          arena_copy(arena, certificate->issuer), certificate->expires};
    return copy;
}

Exchange *exchange_compact(const Exchange *exchange, bool with_bodies) {
    Request request = exchange->request;
    Response response = exchange->response;
    if (!with_bodies) {
        request.body = (Body){.size = request.body.size};
        response.body = (Body){.size = response.body.size};
    }
    Exchange *copy = allocate(room_for_request(&request) + room_for_text(response.reason) +
                              room_for_certificate(response.certificate) +
                              room_for_message(response.headers, response.body) +
                              room_for_text(exchange->failure.words));
    Arena *arena = &copy->arena;
    copy->call = exchange->call;
    copy->role = exchange->role;
    copy->hides_strings = exchange->hides_strings;
    copy->timing = exchange->timing;
    copy->failure = exchange->failure;
    copy->failure.words = arena_copy(arena, exchange->failure.words);

    copy->request = request;
    copy->request.method = arena_copy(arena, request.method);
    copy->request.url = arena_copy(arena, request.url);
    copy->request.headers = fields_copy(request.headers, arena);
    copy->request.withheld =
        request.withheld.len ? arena_copy(arena, request.withheld) : (Slice){0};
    exchange_share_request_body(copy, &request);

    copy->response = response;
    copy->response.reason = arena_copy(arena, response.reason);
    copy->response.headers = fields_copy(response.headers, arena);
    copy->response.certificate = certificate_copy(response.certificate, arena);
    copy->response.body = share_body(response.body, arena);
    return copy;
}

const char *exchange_role_name(ExchangeRole role) {
    static const char *const names[] = {
        [ROLE_FINAL] = "final", [ROLE_RETRIED] = "retried", [ROLE_REDIRECT] = "redirect"};
    return names[role];
}

const char *protocol_name(Protocol protocol) {
    static const char *const names[] = {
        [PROTOCOL_NONE] = "",
        [PROTOCOL_HTTP_1_0] = "HTTP/1.0",
        [PROTOCOL_HTTP_1_1] = "HTTP/1.1",
        [PROTOCOL_HTTP_2] = "HTTP/2.0",
    };
    return names[protocol];
}

const char *phase_name(Phase phase) {
    static const char *const names[PHASE_COUNT] = {
        [PHASE_DNS] = "dns",   [PHASE_CONNECT] = "connect", [PHASE_TLS] = "tls",
        [PHASE_TTFB] = "ttfb", [PHASE_TOTAL] = "total",
    };
    return names[phase];
}

const char *activity_words(Activity activity) {
    static const char *const words[] = {
        [ACTIVITY_RESOLVING] = "resolving the host name",
        [ACTIVITY_CONNECTING] = "connecting",
        [ACTIVITY_HANDSHAKING] = "in the TLS handshake",
        [ACTIVITY_WRITING] = "writing the request",
        [ACTIVITY_WAITING] = "waiting for first byte",
        [ACTIVITY_READING] = "reading body",
    };
    return words[activity];
}
