#include "kinds/grpc/grpc_kind.h"

#include "kinds/grpc/grpc_answer.h"
#include "kinds/grpc/grpc_message.h"
#include "kinds/grpc/grpc_plan.h"
#include "kinds/grpc/grpc_stream.h"
#include "kinds/grpc/reflection.h"
#include "kinds/http/render.h"
#include "kinds/http/url.h"

typedef struct {
    void *http;
    Loop *loop;
    Reflected *reflected;
} GrpcClient;

// A call looks its method up, and then has either an Rpc or a stream.
typedef struct {
    const GrpcClient *client;
    Call *call;
    Lookup lookup;
    const ProtoMethod *method;
    Rpc rpc;
    GrpcStream *stream;
} GrpcCall;

static void *attach(void *shared, Loop *loop) {
    GrpcClient *client = MEMORY_NEW(GrpcClient);
    *client = (GrpcClient){http_attach(shared, loop), loop, reflection_join(shared)};
    return client;
}

static void detach(void *client) {
    GrpcClient *grpc = client;
    http_detach(grpc->http);
    reflection_leave(grpc->reflected);
    free(grpc);
}

static Slice write_title(const Step *step, Buffer *target) {
    buffer_append(target, ((const GrpcPlan *)step->spec)->method_name);
    return SLICE("grpc");
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error) {
    const GrpcPlan *plan = call->spec;
    Call request = *call;
    request.spec = &plan->request;
    request.jar = NULL;
    if (!render_request(&request, evaluation, into, error))
        return false;
    Url url;
    if (url_split(into->target, &url) && url.query.data)
        return error_set(error, &into->arena, "the url of a gRPC server cannot have a query");
    into->verb = SLICE("grpc");
    into->target =
        arena_format(&into->arena, "%.*s%s%s", SLICE_ARG(into->target),
                     slice_ends_with(into->target, SLICE("/")) ? "" : "/", plan->method_name.data);
    return true;
}

static void repeat(const Call *call, Transcript *into) {
    const Transcript *earlier = call->transcript;
    const Part *sent = transcript_request(earlier);
    into->verb = earlier->verb;
    into->target = arena_copy(&into->arena, earlier->target);
    into->timing.connects = true;
    Part *request = transcript_add_part(into, DIRECTION_SENT);
    part_share_body(request, sent, &into->arena);
    request->fields = fields_copy(sent->fields, &into->arena);
}

static void end(GrpcCall *running) {
    Call *call = running->call;
    rpc_reset(&running->rpc);
    free(running);
    call->running = NULL;
    call->ended(call);
}

static void end_unary(Rpc *rpc) {
    GrpcCall *running = CONTAINER_OF(rpc, GrpcCall, rpc);
    Transcript *transcript = running->call->transcript;
    transcript->timing = rpc->call.transcript->timing;
    rpc_describe(rpc, transcript);
    if (rpc->failure.kind == FAILURE_NONE) {
        const Body frames = transcript_response(rpc->call.transcript)->body;
        if (frames.owner)
            blob_release_with(blob_retain(frames.owner), &transcript->arena);
        grpc_answer_defer(transcript, running->method,
                          frames.owner ? frames.bytes
                                       : arena_copy(&transcript->arena, frames.bytes));
    }
    end(running);
}

static void end_opening(void *running) {
    end(running);
}

// A stream from the client starts with no message, unless the step has one.
static bool encode(const Call *call, const ProtoMethod *method, Buffer *frames) {
    Transcript *transcript = call->transcript;
    const Part *request = transcript_request(transcript);
    Error error;
    if (grpc_plan_check_open(method, call->opens.len, &transcript->arena, &error) &&
        ((method->client_streams && !request->has_body) ||
         grpc_message_encode(method, request->body.bytes, frames, &transcript->arena, &error)))
        return true;
    transcript->failure = (Failure){FAILURE_TRANSFER, .words = error.message};
    return false;
}

static void call_method(Lookup *lookup, const ProtoMethod *method) {
    GrpcCall *running = CONTAINER_OF(lookup, GrpcCall, lookup);
    const GrpcClient *client = running->client;
    Call *call = running->call;
    Transcript *transcript = call->transcript;
    Buffer frames = {0};
    running->method = method;
    if (!method || !encode(call, method, &frames)) {
        buffer_free(&frames);
        transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
        end(running);
    } else if (call->opens.len) {
        running->stream = grpc_stream_new(method, client->loop, end_opening, running);
        grpc_stream_open(running->stream, client->http, call, &frames);
    } else {
        running->rpc.ended = end_unary;
        rpc_start(&running->rpc, client->http, transcript, transcript->target, body_adopt(&frames),
                  call->deadline);
    }
}

static void start(void *client, Call *call) {
    const GrpcClient *grpc = client;
    const GrpcPlan *plan = call->spec;
    GrpcCall *running = call->running = MEMORY_NEW(GrpcCall);
    running->client = grpc;
    running->call = call;
    running->lookup = (Lookup){
        call_method, grpc->reflected, grpc->http, grpc->loop, call, .method = plan->method_name};
    call->transcript->timing.started = clock_now();
    if (plan->method)
        call_method(&running->lookup, plan->method);
    else
        reflection_start(&running->lookup);
}

static void cancel(void *client __attribute__((unused)), Call *call) {
    GrpcCall *running = call->running;
    if (running->stream)
        grpc_stream_cancel(running->stream);
    else if (running->method)
        rpc_cancel(&running->rpc);
    else
        reflection_cancel(&running->lookup);
}

// A message is shown only once it is whole, so this adds nothing to `into` but times.
static Activity snapshot(const Call *call, Transcript *into) {
    const GrpcCall *running = call->running;
    const Rpc *rpc = running->method ? &running->rpc : &running->lookup.rpc;
    if (!rpc_is_running(rpc))
        return running->stream ? ACTIVITY_CONNECTING : ACTIVITY_WAITING;
    return http_measure(&rpc->call, &into->timing);
}

const StepKind grpc_kind = {
    .key = &(const FormatKey){KEY("grpc", SHAPE_SECTION, "Calls a gRPC method."),
                              .section = &format_grpc},
    .polling = "The gRPC call of each poll.",
    .answers = &grpc_answers,
    .takes_slot = true,
    .can_open = true,
    .can_send = true,
    .must_be_read = true,
    .begin_file = grpc_plan_begin_file,
    .load = grpc_plan_load,
    .write_title = write_title,
    .open = http_open,
    .close = http_close,
    .attach = attach,
    .detach = detach,
    .render = render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
    .repeat = repeat,
};
