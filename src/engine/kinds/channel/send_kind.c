#include "kinds/channel/channel_call.h"
#include "kinds/channel/channel_kinds.h"
#include "kinds/grpc/grpc_kind.h"
#include "kinds/grpc/grpc_plan.h"
#include "kinds/http/load/body_plan.h"
#include "kinds/http/render.h"
#include "plan/format/section.h"

enum { SEND_TO, SEND_JSON, SEND_BODY, SEND_BODY_FILE, SEND_END };
static const FormatKey send_keys[] = {
    [SEND_TO] = {KEY("to", SHAPE_TEXT, "The name under an earlier step's open."), .required = true,
                 .elsewhere = "channel on"},
    [SEND_JSON] = {KEY("json", SHAPE_ANY, "A value to send as JSON.")},
    [SEND_BODY] = {KEY("body", SHAPE_TEMPLATE, "Text to send."), .elsewhere = "text message data"},
    [SEND_BODY_FILE] = {KEY("bodyFile", SHAPE_TEXT, "A file to send as a binary message."),
                        .elsewhere = "file"},
    [SEND_END] = {KEY("end", SHAPE_BOOLEAN, "Tells the server that nothing more will be sent."),
                  .elsewhere = "close"},
};
SECTION(send, .title = "send");

typedef struct {
    Slice channel;
    const BodyPlan *body; // NULL for `end` alone
    bool ends;
} SendPlan;

static void load(const Entry *entry, const Context *context, Step *step) {
    static const BodyKind kinds[] = {
        [SEND_JSON] = BODY_JSON, [SEND_BODY] = BODY_TEXT, [SEND_BODY_FILE] = BODY_FILE};
    SendPlan *plan = ARENA_NEW(entry->site.source->load->arena, SendPlan);
    step->spec = plan;
    plan_step_draft(step)->writes = true;
    Entries entries;
    if (!section_read(&entry->site, &format_send, &entries))
        return;
    const Step *opener = channel_call_find_opener(&entries.at[SEND_TO], step);
    if (opener)
        plan->channel = opener->details->opens;
    if (opener && opener->kind->can_open && !opener->kind->can_send)
        site_error(&entries.at[SEND_TO].site,
                   "nothing can be sent to what %s opens; send a request with an http step",
                   opener->kind->key->name);
    plan->ends = section_number_or(&entries.at[SEND_END], false);
    size_t count = 0;
    for (size_t key = SEND_JSON; key <= SEND_BODY_FILE; key++) {
        count += entries.at[key].written;
        if (entries.at[key].valid)
            plan->body =
                body_plan_read(&entries.at[key], kinds[key], context, step->details->max_body);
    }
    if (opener && opener->kind == &grpc_kind && entries.at[SEND_JSON].valid && count == 1)
        grpc_plan_check_sending(opener->spec, &entries.at[SEND_JSON].site, plan->body);
    if (count > 1 || (count == 0 && !plan->ends && !entries.has_unknown_key))
        site_error(&entry->site,
                   "send takes exactly one of json, body and bodyFile, or only end: true");
    else if (plan->ends && step->mode != STEP_SINGLE)
        site_error(&entries.at[SEND_END].site,
                   "a channel ends only once; send end: true in a step after the repeat");
}

static Slice write_title(const Step *step, Buffer *target) {
    buffer_append(target, ((const SendPlan *)step->spec)->channel);
    return SLICE("send");
}

static void add_message(Transcript *transcript, const RequestDraft *draft) {
    Part *part = transcript_add_part(transcript, DIRECTION_SENT);
    if (draft->body_kind == BODY_FILE) {
        const Upload *upload = draft->uploads;
        const Slice bytes = blob_bytes(upload->bytes);
        const BodyFile file = {upload->path, upload->sha256, 0, bytes.len, upload->location};
        const Part whole = {.body = {.bytes = bytes, .owner = upload->bytes, .size = bytes.len},
                            .files = &file,
                            .file_count = 1};
        part_share_body(part, &whole, &transcript->arena);
    } else {
        part->body = body_copy(draft->text, &transcript->arena);
    }
    part->has_body = true;
    part->label = SLICE("message");
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error) {
    const SendPlan *plan = call->spec;
    into->verb = SLICE("send");
    into->target = arena_copy(&into->arena, plan->channel);
    if (plan->ends)
        transcript_add_note(into, SLICE("end"), SLICE("nothing more will be sent"));
    if (!plan->body)
        return true;
    RequestDraft draft = {0};
    const bool is_rendered = render_content((FieldPlans){0}, plan->body, evaluation, &draft, error);
    if (is_rendered)
        add_message(into, &draft);
    return is_rendered;
}

static void notice_change(ChannelWaiter *waiter) {
    ChannelCall *running = CONTAINER_OF(waiter, ChannelCall, waiter);
    const Channel *channel = running->channel;
    if (!channel->is_sending)
        channel_call_end(running, channel->refusal.len ? FAILURE_TRANSFER : FAILURE_NONE,
                         arena_copy(&running->call->transcript->arena, channel->refusal));
    else if (channel->is_closed)
        channel_call_end_closed(running, SLICE("before all was sent"));
}

static void hit_deadline(Timer *timer) {
    channel_call_end(CONTAINER_OF(timer, ChannelCall, timer), FAILURE_DEADLINE,
                     SLICE("deadline exceeded sending the message"));
}

static void start(void *loop, Call *call) {
    const SendPlan *plan = call->spec;
    call->transcript->timing.started = clock_now();
    ChannelCall *running = ARENA_NEW(&call->transcript->arena, ChannelCall);
    *running = (ChannelCall){
        .waiter = {notice_change}, .timer.fire = hit_deadline, .activity = ACTIVITY_SENDING};
    if (!channel_call_start(running, loop, call, plan->channel, call->deadline))
        return;
    Channel *channel = running->channel;
    if (channel->has_ended_sending || !channel->ops->send) {
        channel_call_end(
            running, FAILURE_TRANSFER,
            SLICE("nothing more can be sent, because this side of the channel has ended"));
    } else if (channel->is_closed) {
        channel_call_end_closed(running, SLICE("before anything was sent"));
    } else {
        channel->is_sending = true;
        channel->has_ended_sending = plan->ends;
        channel->ops->send(channel,
                           &(Sending){.bytes = transcript_request(call->transcript)->body.bytes,
                                      .has_message = plan->body != NULL,
                                      .is_binary = plan->body && plan->body->kind == BODY_FILE,
                                      .ends = plan->ends});
    }
}

static void cancel(void *loop __attribute__((unused)), Call *call) {
    channel_call_end(call->running, FAILURE_CANCELLED, SLICE("cancelled sending the message"));
}

static Activity snapshot(const Call *call __attribute__((unused)),
                         Transcript *into __attribute__((unused))) {
    return ACTIVITY_SENDING;
}

const StepKind send_kind = {
    .key =
        &(const FormatKey){KEY("send", SHAPE_SECTION, "Sends a message through an open channel."),
                           .section = &format_send},
    .has_body = true,
    .load = load,
    .write_title = write_title,
    .render = render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
};
