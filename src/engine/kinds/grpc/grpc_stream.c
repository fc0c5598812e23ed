#include "kinds/grpc/grpc_stream.h"

#include "kinds/channel/channel.h"
#include "kinds/channel/channel_call.h"
#include "kinds/grpc/grpc_answer.h"
#include "kinds/grpc/grpc_kind.h"
#include "kinds/grpc/grpc_message.h"
#include "kinds/grpc/rpc.h"
#include "plan/format/section.h"

struct GrpcStream {
    Channel channel;
    Rpc rpc;
    const ProtoMethod *method;
    Loop *loop;
    // libcurl's callbacks may call neither libcurl nor a step, so they leave the work to this.
    Timer work;

    const Call *opening; // NULL once it is a channel
    void (*opened)(void *context);
    void *context;

    Buffer outgoing;
    size_t written;  // of those bytes
    bool owes_sent;  // a `send` waits for them
    bool is_ending;  // nothing follows them
    bool is_stopped; // the client gave the call up

    Buffer incoming; // from the start of a frame
    size_t received; // messages
    Buffer only;     // the frame of a method that has one response

    Call *ending; // a grpcEnd that waits
    Timer deadline;
};

static void work_soon(GrpcStream *stream) {
    if (!stream->work.is_set)
        timers_set(loop_timers(stream->loop), &stream->work, clock_now());
}

static void stream_free(GrpcStream *stream) {
    stream->is_stopped = true;
    stream->opening = NULL;
    if (rpc_is_running(&stream->rpc))
        rpc_cancel(&stream->rpc);
    timers_cancel(loop_timers(stream->loop), &stream->work);
    rpc_reset(&stream->rpc);
    buffer_free(&stream->outgoing);
    buffer_free(&stream->incoming);
    buffer_free(&stream->only);
    free(stream);
}

// What libcurl calls.

static GrpcStream *stream_of(Duplex *duplex) {
    return CONTAINER_OF(duplex, GrpcStream, rpc.duplex);
}

static void on_sending(Duplex *duplex) {
    work_soon(stream_of(duplex));
}

static void on_body(Duplex *duplex, Slice bytes) {
    GrpcStream *stream = stream_of(duplex);
    buffer_append(&stream->incoming, bytes);
    work_soon(stream);
}

static size_t on_read(Duplex *duplex, char *into, size_t room) {
    GrpcStream *stream = stream_of(duplex);
    const Slice bytes =
        slice_take(slice_skip(buffer_slice(&stream->outgoing), stream->written), room);
    memcpy(into, bytes.data, bytes.len);
    stream->written += bytes.len;
    if (stream->written == stream->outgoing.len) {
        buffer_clear(&stream->outgoing);
        stream->written = 0;
        work_soon(stream);
    }
    return bytes.len || stream->is_ending ? bytes.len : DUPLEX_PAUSE;
}

// The channel.

static void end_sending(GrpcStream *stream) {
    stream->is_ending = true;
    if (stream->method->client_streams && rpc_is_running(&stream->rpc))
        http_resume(&stream->rpc.call);
}

static void send_message(Channel *channel, const Sending *sending) {
    GrpcStream *stream = CONTAINER_OF(channel, GrpcStream, channel);
    Arena scratch = {0};
    Error error = {0};
    if (sending->has_message && !stream->method->client_streams)
        error_set(&error, &scratch, "%s takes one message, the json of the step that opens it",
                  stream->method->name.data);
    else if (sending->has_message && (sending->is_binary || !sending->bytes.len))
        error_set(&error, &scratch, "a gRPC message is sent as json");
    else if (sending->has_message && stream->is_ending)
        error_set(&error, &scratch, "grpcEnd has ended the sending side");
    else if (sending->has_message)
        grpc_message_encode(stream->method, sending->bytes, &stream->outgoing, &scratch, &error);
    stream->owes_sent = sending->has_message && !error.message.len;
    if (sending->ends && !error.message.len)
        end_sending(stream);
    else if (stream->owes_sent && rpc_is_running(&stream->rpc))
        http_resume(&stream->rpc.call);
    if (!stream->owes_sent)
        channel_sent(channel, error.message);
    arena_free(&scratch);
}

static void destroy(Channel *channel) {
    stream_free(CONTAINER_OF(channel, GrpcStream, channel));
}

static void deliver(GrpcStream *stream) {
    Channel *channel = &stream->channel;
    const size_t max_body = stream->rpc.call.transcript->max_body;
    Slice rest = buffer_slice(&stream->incoming);
    Arena scratch = {0};
    Buffer json = {0};
    Frame frame = {0};
    Error error;
    while (!channel->is_closed && frame_read(&rest, &frame) && frame.size <= max_body) {
        buffer_clear(&json);
        if (stream->received++ && !stream->method->server_streams)
            channel_break(channel, "the method returns one message, and the server sent more");
        else if (grpc_message_decode(stream->method, frame, max_body, &json, &scratch, &error))
            channel_push(channel, &(Part){.body.bytes = buffer_slice(&json)});
        else
            channel_break(channel, "%.*s", SLICE_ARG(error.message));
        if (!stream->method->server_streams)
            buffer_append(&stream->only, (Slice){frame.message.data - FRAME_HEAD_SIZE,
                                                 FRAME_HEAD_SIZE + frame.size});
    }
    if (frame.size > max_body)
        channel_break(channel,
                      "a message is over the limit of %zu MiB; raise maxBody on the step that "
                      "opens the stream",
                      max_body >> 20);
    if (rest.len < stream->incoming.len)
        memmove(stream->incoming.data, rest.data, rest.len);
    stream->incoming.len = rest.len;
    buffer_free(&json);
    arena_free(&scratch);
}

static void close_channel(GrpcStream *stream) {
    const Rpc *rpc = &stream->rpc;
    if (rpc->failure.kind != FAILURE_NONE)
        channel_close(&stream->channel, CLOSE_DROPPED, "%.*s", SLICE_ARG(rpc->failure.words));
    else if (stream->incoming.len)
        channel_break(&stream->channel, "the server ended the call in the middle of a message");
    else
        channel_close(&stream->channel, rpc->code == GRPC_OK ? CLOSE_NORMAL : CLOSE_ERROR,
                      "the server ended the call with %s%s%.*s", grpc_code_name(rpc->code),
                      rpc->message.len ? ": " : "", SLICE_ARG(rpc->message));
}

static void finish_opening(GrpcStream *stream) {
    static const ChannelOps ops = {send_message, destroy};
    const Call *call = stream->opening;
    Rpc *rpc = &stream->rpc;
    stream->opening = NULL;
    call->transcript->timing = rpc->call.transcript->timing;
    if (rpc_is_running(rpc)) {
        http_measure(&rpc->call, &call->transcript->timing);
        http_lift_deadline(&rpc->call);
    }
    call->transcript->outcome = (CallOutcome){true, .reason = SLICE("open")};
    channel_open(&stream->channel, &ops, call);
    stream->opened(stream->context);
}

static void answer_ending(GrpcStream *stream);

static void work(Timer *timer) {
    GrpcStream *stream = CONTAINER_OF(timer, GrpcStream, work);
    if (stream->opening)
        finish_opening(stream);
    if (stream->owes_sent && !stream->outgoing.len) {
        stream->owes_sent = false;
        channel_sent(&stream->channel, (Slice){0});
    }
    deliver(stream);
    if (stream->channel.is_closed && rpc_is_running(&stream->rpc)) {
        stream->is_stopped = true;
        rpc_cancel(&stream->rpc);
    }
    if (!rpc_is_running(&stream->rpc))
        close_channel(stream);
    if (stream->ending && stream->channel.is_closed)
        answer_ending(stream);
}

static void on_end(Rpc *rpc) {
    GrpcStream *stream = CONTAINER_OF(rpc, GrpcStream, rpc);
    if (stream->is_stopped)
        return;
    if (!stream->opening || rpc->failure.kind == FAILURE_NONE) {
        work_soon(stream);
        return;
    }
    Transcript *transcript = stream->opening->transcript;
    transcript->timing = rpc->call.transcript->timing;
    rpc_describe(rpc, transcript);
    stream->opened(stream->context);
    stream_free(stream);
}

GrpcStream *grpc_stream_new(const ProtoMethod *method, Loop *loop, void (*opened)(void *context),
                            void *context) {
    GrpcStream *stream = MEMORY_NEW(GrpcStream);
    *stream = (GrpcStream){.rpc = {.ended = on_end,
                                   .duplex = {.sending = on_sending,
                                              .body = on_body,
                                              .read = method->client_streams ? on_read : NULL}},
                           .method = method,
                           .loop = loop,
                           .work.fire = work,
                           .opened = opened,
                           .context = context};
    return stream;
}

void grpc_stream_open(GrpcStream *stream, void *http, const Call *call, Buffer *frames) {
    stream->opening = call;
    if (stream->method->client_streams)
        stream->outgoing = *frames;
    rpc_start(&stream->rpc, http, call->transcript, call->transcript->target,
              stream->method->client_streams ? (Body){0} : body_adopt(frames), call->deadline);
}

void grpc_stream_cancel(GrpcStream *stream) {
    if (rpc_is_running(&stream->rpc))
        rpc_cancel(&stream->rpc);
    else
        work(&stream->work);
}

// The grpcEnd step. Its spec is the channel's name.

static void load(const Entry *entry, const Context *context __attribute__((unused)), Step *step) {
    Step *opener = channel_call_find_opener(entry, step);
    if (opener)
        opener->is_read = true;
    const Slice name = opener ? opener->details->opens : SLICE("");
    step->spec = ARENA_COPY_ARRAY(entry->site.source->load->arena, &name, 1);
    if (opener && opener->kind != &grpc_kind)
        site_error(&entry->site, "grpcEnd ends what a grpc step opens, and %s opens this",
                   opener->kind->key->name);
    else if (step->mode != STEP_SINGLE)
        site_error(&entry->site, "a stream ends only once; remove repeat");
}

static Slice write_title(const Step *step, Buffer *target) {
    buffer_append(target, *(const Slice *)step->spec);
    return SLICE("grpcEnd");
}

static bool render(const Call *call, const Evaluation *evaluation __attribute__((unused)),
                   Transcript *into, Error *error __attribute__((unused))) {
    into->verb = SLICE("grpcEnd");
    into->target = arena_copy(&into->arena, *(const Slice *)call->spec);
    return true;
}

static void end_step(Call *call, FailureKind failure, Slice words) {
    Transcript *transcript = call->transcript;
    GrpcStream *stream = call->running;
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    if (failure != FAILURE_NONE) {
        transcript->failure =
            (Failure){failure, ACTIVITY_RECEIVING, arena_copy(&transcript->arena, words)};
    } else {
        rpc_describe(&stream->rpc, transcript);
        if (transcript->outcome.came && !stream->method->server_streams)
            grpc_answer_defer(transcript, stream->method,
                              arena_copy(&transcript->arena, buffer_slice(&stream->only)));
    }
    if (stream) {
        timers_cancel(loop_timers(stream->loop), &stream->deadline);
        stream->ending = NULL;
    }
    call->ended(call);
}

// A call that broke off is not made again, so its failure is never one for `retry`.
static void answer_ending(GrpcStream *stream) {
    const bool is_lost = stream->channel.is_broken || stream->rpc.failure.kind != FAILURE_NONE;
    channel_mark_close_read(&stream->channel);
    end_step(stream->ending, is_lost ? FAILURE_TRANSFER : FAILURE_NONE, stream->channel.reason);
}

static void pass_deadline(Timer *timer) {
    end_step(CONTAINER_OF(timer, GrpcStream, deadline)->ending, FAILURE_DEADLINE,
             SLICE("deadline exceeded waiting for the server to end the call"));
}

static void start(void *loop, Call *call) {
    Channel *channel = channel_find(call, *(const Slice *)call->spec);
    GrpcStream *stream = call->running =
        channel ? CONTAINER_OF(channel, GrpcStream, channel) : NULL;
    call->transcript->timing.started = clock_now();
    if (!stream) {
        end_step(call, FAILURE_TRANSFER, SLICE("the step that opens the stream did not run"));
        return;
    }
    stream->ending = call;
    stream->deadline.fire = pass_deadline;
    timers_set(loop_timers(loop), &stream->deadline, call->deadline);
    end_sending(stream);
    work_soon(stream);
}

static void cancel(void *loop __attribute__((unused)), Call *call) {
    end_step(call, FAILURE_CANCELLED, SLICE("cancelled waiting for the server to end the call"));
}

static Activity snapshot(const Call *call __attribute__((unused)),
                         Transcript *into __attribute__((unused))) {
    return ACTIVITY_RECEIVING;
}

const StepKind grpc_end_kind = {
    .key = &(const FormatKey){KEY("grpcEnd", SHAPE_TEXT,
                                  "Stops sending to this gRPC stream, and waits for its code.")},
    .answers = &grpc_answers,
    .load = load,
    .write_title = write_title,
    .render = render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
};
