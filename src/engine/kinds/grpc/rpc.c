#include "kinds/grpc/rpc.h"

#include "base/encoding.h"

enum { HTTP_OK = 200, HTTP_BAD_GATEWAY = 502, HTTP_GATEWAY_TIMEOUT = 504 };

const char *grpc_code_name(int code) {
    static const char *const names[] = {
        "OK",
        "CANCELLED",
        "UNKNOWN",
        "INVALID_ARGUMENT",
        "DEADLINE_EXCEEDED",
        "NOT_FOUND",
        "ALREADY_EXISTS",
        "PERMISSION_DENIED",
        "RESOURCE_EXHAUSTED",
        "FAILED_PRECONDITION",
        "ABORTED",
        "OUT_OF_RANGE",
        "UNIMPLEMENTED",
        "INTERNAL",
        "UNAVAILABLE",
        "DATA_LOSS",
        "UNAUTHENTICATED",
    };
    return (size_t)code < COUNT_OF(names) ? names[code] : "UNKNOWN";
}

static void add_trailer(Duplex *duplex, Slice name, Slice value) {
    Rpc *rpc = CONTAINER_OF(duplex, Rpc, duplex);
    Arena *arena = &rpc->call.transcript->arena;
    VECTOR_PUSH(&rpc->trailers, (Field){arena_copy(arena, name), arena_copy(arena, value)});
}

// A call that fails at once has one block of fields, which are its trailers.
static bool has_only_trailers(const Rpc *rpc) {
    return !rpc->trailers.count &&
           fields_find(transcript_response(rpc->call.transcript)->fields, SLICE("grpc-status"))
               .data;
}

static Fields trailers_of(const Rpc *rpc) {
    return has_only_trailers(rpc) ? transcript_response(rpc->call.transcript)->fields
                                  : (Fields){rpc->trailers.items, rpc->trailers.count};
}

static Failure explain_no_status(const Rpc *rpc) {
    Transcript *http = rpc->call.transcript;
    const CallOutcome outcome = http->outcome;
    const Slice type = fields_find(transcript_response(http)->fields, SLICE("content-type"));
    if (outcome.code == HTTP_OK && slice_starts_with(type, SLICE("application/grpc")))
        return (Failure){FAILURE_TRANSFER, ACTIVITY_READING,
                         SLICE("the server ended the call without a grpc-status")};
    // A gateway says with these that it did not get through.
    bool is_unreached = outcome.code >= HTTP_BAD_GATEWAY && outcome.code <= HTTP_GATEWAY_TIMEOUT;
    return (Failure){is_unreached ? FAILURE_CONNECT : FAILURE_TRANSFER, ACTIVITY_READING,
                     arena_format(&http->arena, "the answer is not gRPC, but %.*s %d %.*s",
                                  SLICE_ARG(outcome.protocol), outcome.code,
                                  SLICE_ARG(outcome.reason))};
}

static void read_status(Rpc *rpc) {
    Transcript *http = rpc->call.transcript;
    const Part *response = transcript_response(http);
    const Fields trailers = trailers_of(rpc);
    uint64_t code = 0;
    if (response->truncated) {
        rpc->failure = (Failure){
            FAILURE_TRANSFER, ACTIVITY_READING,
            arena_format(&http->arena, "the response is over the limit of %zu MiB; raise maxBody",
                         http->max_body >> 20)};
    } else if (!slice_to_unsigned(fields_find(trailers, SLICE("grpc-status")), INT16_MAX, &code) ||
               (code == GRPC_OK && http->outcome.code != HTTP_OK)) {
        rpc->failure = explain_no_status(rpc);
    } else {
        rpc->code = (int)code;
        rpc->message = encoding_decode_percent(fields_find(trailers, SLICE("grpc-message")),
                                               SPACE_AS_PERCENT, &http->arena);
        rpc->frames = response->body.bytes;
    }
}

static void end(Call *call) {
    Rpc *rpc = CONTAINER_OF(call, Rpc, call);
    Transcript *http = call->transcript;
    rpc->failure = http->failure;
    if (rpc->failure.kind == FAILURE_NONE)
        read_status(rpc);
    rpc->ended(rpc);
}

void rpc_start(Rpc *rpc, void *http, Transcript *model, Slice url, Body frames, Nanos deadline) {
    Transcript *transcript = transcript_new("grpc");
    transcript_release_with(transcript_retain(model), &transcript->arena);
    transcript->verb = SLICE("POST");
    transcript->target = arena_copy(&transcript->arena, url);
    transcript->max_body = model->max_body;
    transcript->timing.connects = true;
    Part *request = transcript_add_part(transcript, DIRECTION_SENT);
    request->fields = transcript_request(model)->fields;
    request->has_body = true;
    request->body = frames;
    rpc->http = http;
    rpc->duplex.trailer = add_trailer;
    rpc->call = (Call){.transcript = transcript, .deadline = deadline, .ended = end};
    http_start_duplex(http, &rpc->call, &rpc->duplex);
}

void rpc_cancel(Rpc *rpc) {
    http_cancel(rpc->http, &rpc->call);
}

void rpc_reset(Rpc *rpc) {
    transcript_release(rpc->call.transcript);
    VECTOR_FREE(&rpc->trailers);
    *rpc = (Rpc){.ended = rpc->ended};
}

static Fields without_status(Fields fields, Arena *arena) {
    Field *kept = ARENA_ARRAY(arena, Field, fields.count);
    size_t count = 0;
    for (size_t i = 0; i < fields.count; i++)
        if (!slice_is_among(fields.items[i].name, "grpc-status grpc-message content-type"))
            kept[count++] = fields.items[i];
    return fields_copy((Fields){kept, count}, arena);
}

void rpc_describe(const Rpc *rpc, Transcript *into) {
    Arena *arena = &into->arena;
    const Part *response = transcript_response(rpc->call.transcript);
    into->failure = rpc->failure;
    into->failure.words = arena_copy(arena, rpc->failure.words);
    if (!rpc->call.transcript->outcome.came)
        return;
    Part *head = transcript_add_part(into, DIRECTION_RECEIVED);
    head->at = response->at;
    head->wire_size = response->wire_size;
    if (!has_only_trailers(rpc))
        head->fields = fields_copy(response->fields, arena);
    if (rpc->failure.kind != FAILURE_NONE)
        return;
    into->outcome =
        (CallOutcome){true, rpc->code, SLICE("gRPC"), slice_of(grpc_code_name(rpc->code))};
    transcript_add_note(into, RPC_MESSAGE, rpc->message);
    const Fields trailers = without_status(trailers_of(rpc), arena);
    if (trailers.count)
        *transcript_add_part(into, DIRECTION_RECEIVED) =
            (Part){DIRECTION_RECEIVED, .at = into->timing.phases[PHASE_TOTAL],
                   .label = RPC_TRAILERS, .fields = trailers};
}
