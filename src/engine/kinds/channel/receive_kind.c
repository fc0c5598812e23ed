#include "kinds/channel/channel_call.h"
#include "kinds/channel/channel_kinds.h"
#include "kinds/channel/message_value.h"
#include "kinds/listen/listen_kind.h"
#include "kinds/websocket/websocket_kind.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"

// Of the messages that came, a snapshot or a failure shows the last so many.
enum { MOST_SHOWN = 20, SCRATCH_WORDS = 256 };

enum { RECEIVE_FROM, RECEIVE_WHERE, RECEIVE_COUNT, RECEIVE_FOR, RECEIVE_END };
static const FormatKey receive_keys[] = {
    [RECEIVE_FROM] = {KEY("from", SHAPE_TEXT, "The name under an earlier step's open."),
                      .required = true, .elsewhere = "channel on"},
    [RECEIVE_WHERE] = {KEY("where", SHAPE_EXPRESSION,
                           "Takes only messages for which this holds, and leaves the others."),
                       .elsewhere = "filter match until"},
    [RECEIVE_COUNT] = {KEY("count", SHAPE_COUNT, "Waits for so many, read as messages.")},
    [RECEIVE_FOR] = {KEY("for", SHAPE_DURATION,
                         "Takes all until this long has passed, read as messages."),
                     .elsewhere = "duration during within"},
    [RECEIVE_END] = {KEY("end", SHAPE_TEXT,
                         "Takes all until the channel ends, as it must: normal, dropped, or with "
                         "this WebSocket close code."),
                     .elsewhere = "close closes closed"},
};
SECTION(receive, .title = "receive");

typedef struct {
    Slice channel;
    const Expr *where; // or NULL
    size_t count;      // 0 under `for` and `end`
    Nanos length;      // of `for`
    int close_code;    // that `end` waits for; else 0
} ReceivePlan;

// Messages stay in the backlog until the call ends, so its limits also bound what one call takes.
typedef struct {
    ChannelCall base;
    const ReceivePlan *plan;
    const Scope *scope;
    bool passes_deadline;
    Message *last_seen;
    VECTOR(Message *) taken;
    Slice unknown; // why `where` first was
} Receive;

static const char *passes_on(const Step *step) {
    return ((const ReceivePlan *)step->spec)->length
               ? "any messages, or none; add one, such as messages count 0"
               : NULL;
}

// The step gets a kind of its own, so that the loader refuses the names that it cannot have.
static StepKind *narrow_names(Step *step, bool takes_many, Arena *arena) {
    const NameSet list = NAME_BIT(name_find(SLICE("messages")));
    StepKind *kind = ARENA_COPY_ARRAY(arena, &receive_kind, 1);
    kind->answers = ARENA_COPY_ARRAY(arena, &message_answers, 1);
    kind->answers->names &= takes_many ? list | names_with(FIELD_IS_DURATION) : ~list;
    step->kind = kind;
    return kind;
}

static const Expr *read_where(const Site *site, const Context *request, const Step *step) {
    Context context = *request;
    context.has_message = true;
    const Expr *where = compile_condition(site, &context);
    return where && compile_check_fields(site, step, where) ? where : NULL;
}

static int read_close_code(const Entry *end, const Step *opener, const Step *step) {
    enum { LAST_CLOSE_CODE = 4999 };
    uint64_t code = 0;
    if (step->mode != STEP_SINGLE)
        site_error(&end->site, "a channel ends only once; remove repeat");
    else if (opener && opener->kind == &listen_kind)
        site_error(&end->site, "what listen opens never ends before its task; use count or for");
    else if (slice_is(end->text, "normal"))
        code = CLOSE_NORMAL;
    else if (slice_is(end->text, "dropped"))
        code = CLOSE_DROPPED;
    else if (!slice_to_unsigned(end->text, LAST_CLOSE_CODE, &code) || code < CLOSE_NORMAL)
        site_error(&end->site,
                   "write normal, dropped, or a WebSocket close code from 1000 to 4999");
    else if (opener && opener->kind != &websocket_kind)
        site_error(&end->site, "only a WebSocket has close codes; write normal or dropped");
    return (int)code;
}

static void load(const Entry *entry, const Context *context, Step *step) {
    Arena *arena = entry->site.source->load->arena;
    ReceivePlan *plan = ARENA_NEW(arena, ReceivePlan);
    step->spec = plan;
    Entries entries;
    if (!section_read(&entry->site, &format_receive, &entries))
        return;
    const Entry *count = &entries.at[RECEIVE_COUNT], *length = &entries.at[RECEIVE_FOR];
    const Entry *end = &entries.at[RECEIVE_END];
    Step *opener = channel_call_find_opener(&entries.at[RECEIVE_FROM], step);
    if (opener) {
        plan->channel = opener->details->opens;
        opener->is_read = true;
    }
    narrow_names(step, false, arena);
    if (entries.at[RECEIVE_WHERE].valid)
        plan->where = read_where(&entries.at[RECEIVE_WHERE].site, context, step);
    if (count->written || length->written || end->written)
        narrow_names(step, true, arena)->passes_on =
            length->written || end->written ? passes_on : NULL;
    plan->close_code = end->valid ? read_close_code(end, opener, step) : 0;
    plan->count = (size_t)section_number_or(count, !length->valid && !end->valid);
    plan->length = section_number_or(length, 0);
    if (count->valid && length->valid)
        site_error(&length->site, "receive takes count or for, not both; to limit the wait for "
                                  "count, give the step a timeout");
    else if (end->valid && (count->valid || length->valid))
        site_error(&end->site, "receive takes only one of count, for and end; wait for the end in "
                               "a step of its own");
    else if (plan->count > CHANNEL_MAX_MESSAGES)
        site_error(&count->site, "is over the limit of 100,000; receive them in several steps");
    // A default timeout is meant for requests, and would cut a long `for` short.
    if (length->valid)
        plan_step_draft(step)->timeout = NANOS_NEVER;
}

static Slice write_title(const Step *step, Buffer *target) {
    buffer_append(target, ((const ReceivePlan *)step->spec)->channel);
    return SLICE("receive");
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into,
                   Error *error __attribute__((unused))) {
    const ReceivePlan *plan = call->spec;
    Receive *receive = into->kind_data = ARENA_NEW(&into->arena, Receive);
    *receive = (Receive){.plan = plan, .scope = evaluation->scope};
    into->verb = SLICE("receive");
    into->target = arena_copy(&into->arena, plan->channel);
    if (plan->where)
        transcript_add_note(into, SLICE("where"), slice_trim(expr_facts(plan->where)->source));
    return true;
}

// What `where` sees: one message, and the names of the step.
typedef struct {
    Scope scope;
    const Scope *outer;
    Answer answer;
} MessageScope;

static Value look_up(const Scope *scope, Name name, Arena *arena) {
    const MessageScope *own = (const MessageScope *)scope;
    return name <= NAME_RESPONSE ? answer_field(&own->answer, name, arena)
                                 : own->outer->lookup(own->outer, name, arena);
}

static Value header_values(const Scope *scope, Slice header, Arena *arena) {
    return answer_header_values(&((const MessageScope *)scope)->answer, header, arena);
}

typedef enum { MATCH_NO, MATCH_YES, MATCH_UNKNOWN, MATCH_ERROR } Match;

static Match match(Receive *receive, Message *message) {
    const Expr *where = receive->plan->where;
    if (!where)
        return MATCH_YES;
    Transcript alone = {.outcome.came = true, .parts = &message->part, .part_count = 1};
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        alone.timing.phases[phase] = PHASE_NOT_APPLICABLE;
    const MessageScope scope = {.scope = {.lookup = look_up, .header_values = header_values},
                                .outer = receive->scope,
                                .answer = {.type = &message_answers, .transcript = &alone}};
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    const Evaluation evaluation = {.scope = &scope.scope, .arena = &scratch};
    Value truth;
    Error error = {.message = SLICE("it is neither true nor false")};
    Match result = MATCH_UNKNOWN;
    if (expr_evaluate(where, &evaluation, &truth, &error) && truth.kind == VALUE_BOOLEAN)
        result = truth.boolean ? MATCH_YES : MATCH_NO;
    else if (expr_test(where, &evaluation) == OUTCOME_ERRORED)
        result = MATCH_ERROR;
    if (result == MATCH_ERROR || (result == MATCH_UNKNOWN && !receive->unknown.len))
        receive->unknown = arena_copy(&receive->base.call->transcript->arena, error.message);
    arena_free(&scratch);
    return result;
}

// One that came before the step began is at its start.
static Part *add_message(Transcript *transcript, const Message *message) {
    Part *part = transcript_add_part(transcript, DIRECTION_RECEIVED);
    const Nanos started = transcript->timing.started;
    *part = message->part;
    part->at = part->at > started ? part->at - started : 0;
    part->label = part->label.len ? arena_copy(&transcript->arena, part->label) : SLICE("message");
    part->fields = fields_copy(part->fields, &transcript->arena);
    return part;
}

// Those that it has seen, whether or not it would take them.
static void show_arrivals(const Receive *receive, Transcript *into,
                          Body (*copy)(Slice bytes, Arena *arena)) {
    const Channel *channel = receive->base.channel;
    const Message *first = receive->last_seen;
    size_t count = first != NULL;
    for (; first && first != channel->backlog && count < MOST_SHOWN; count++)
        first = first->prev;
    if (first != channel->backlog && first)
        transcript_add_note(into, SLICE("shown"), SLICE("only the last 20 messages"));
    for (; first && count > 0; count--, first = first->next) {
        const Slice bytes = first->part.body.bytes;
        add_message(into, first)->body =
            (bytes.len > TRANSCRIPT_SMALL_BODY ? copy : body_copy)(bytes, &into->arena);
    }
}

static void succeed(Receive *receive) {
    Transcript *transcript = receive->base.call->transcript;
    for (size_t i = 0; i < receive->taken.count; i++) {
        Message *message = receive->taken.items[i];
        add_message(transcript, message)->body =
            body_copy(message->part.body.bytes, &transcript->arena);
        channel_remove(receive->base.channel, message);
    }
    transcript->outcome.reason =
        arena_format(&transcript->arena, "%zu message%s", receive->taken.count,
                     receive->taken.count == 1 ? "" : "s");
    VECTOR_FREE(&receive->taken);
    channel_call_end(&receive->base, FAILURE_NONE, SLICE(""));
}

static void give_up(Receive *receive) {
    show_arrivals(receive, receive->base.call->transcript, body_copy);
    VECTOR_FREE(&receive->taken);
}

static void fail(Receive *receive, FailureKind failure, Slice words) {
    give_up(receive);
    channel_call_end(&receive->base, failure, words);
}

// Follows "timed out" or "closed".
static Slice describe_wait(const Receive *receive) {
    Transcript *transcript = receive->base.call->transcript;
    const ReceivePlan *plan = receive->plan;
    const size_t others = receive->base.channel->count - receive->taken.count;
    Buffer words = {0};
    if (plan->length) {
        buffer_append_text(&words, "before ");
        clock_write_exact(&words, plan->length);
        buffer_append_text(&words, " had passed");
    } else if (plan->close_code) {
        buffer_append_text(&words, receive->base.channel->is_closed ? "in another way than end says"
                                                                    : "before the channel ended");
    } else if (plan->count == 1) {
        buffer_append_text(&words, others ? "with no matching message" : "with no message");
    } else {
        buffer_format(&words, "with %zu of %zu messages", receive->taken.count, plan->count);
    }
    if (others)
        buffer_format(&words, " (%zu %s, for which where did not hold)", others,
                      others == 1 ? "other came" : "others came");
    transcript_add_note(transcript, SLICE("where was unknown"), receive->unknown);
    return buffer_finish(&words, &transcript->arena);
}

// Under `for` and `end`, to pass over a message that may be the one sought would let `messages
// count 0` hold. Returns whether the call goes on.
static bool look_at(Receive *receive, Message *message) {
    Arena *arena = &receive->base.call->transcript->arena;
    receive->last_seen = message;
    const Match result = match(receive, message);
    if (result == MATCH_YES)
        VECTOR_PUSH(&receive->taken, message);
    if (result == MATCH_ERROR)
        fail(receive, FAILURE_TRANSFER,
             arena_format(arena, "where: %.*s", SLICE_ARG(receive->unknown)));
    else if (result == MATCH_UNKNOWN && !receive->plan->count)
        fail(receive, FAILURE_UNMET,
             arena_format(arena,
                          "where is unknown for the last message shown: %.*s; under %s, it must be "
                          "true or false of each, so give what may be absent a default()",
                          SLICE_ARG(receive->unknown), receive->plan->length ? "for" : "end"));
    else if (result == MATCH_YES && receive->taken.count == receive->plan->count)
        succeed(receive);
    else
        return true;
    return false;
}

static bool has_ended_as_planned(const Channel *channel, int planned) {
    return planned && !channel->is_broken &&
           (channel->close_code == planned ||
            (planned == CLOSE_NORMAL && close_code_is_normal(channel->close_code)));
}

static void notice_change(ChannelWaiter *waiter) {
    Receive *receive = CONTAINER_OF(waiter, Receive, base.waiter);
    Channel *channel = receive->base.channel;
    Message *next = receive->last_seen ? receive->last_seen->next : channel->backlog;
    for (; next; next = next->next) {
        if (channel->is_broken)
            receive->last_seen = next;
        else if (!look_at(receive, next))
            return;
    }
    if (!channel->is_closed)
        return;
    if (has_ended_as_planned(channel, receive->plan->close_code)) {
        channel_mark_close_read(channel);
        succeed(receive);
        return;
    }
    const Slice when = describe_wait(receive);
    give_up(receive);
    channel_call_end_closed(&receive->base, when);
}

static void end_wait(Timer *timer) {
    Receive *receive = CONTAINER_OF(timer, Receive, base.timer);
    if (receive->passes_deadline)
        fail(receive, FAILURE_UNMET,
             arena_format(&receive->base.call->transcript->arena, "timed out %s",
                          describe_wait(receive).data));
    else
        succeed(receive);
}

static void start(void *loop, Call *call) {
    Receive *receive = call->transcript->kind_data;
    const Nanos now = call->transcript->timing.started = clock_now();
    const Nanos until = clock_after(now, receive->plan->length);
    receive->passes_deadline = !receive->plan->length || until > call->deadline;
    receive->base = (ChannelCall){
        .waiter = {notice_change}, .timer.fire = end_wait, .activity = ACTIVITY_RECEIVING};
    if (channel_call_start(&receive->base, loop, call, receive->plan->channel,
                           receive->passes_deadline ? call->deadline : until))
        notice_change(&receive->base.waiter);
}

static void cancel(void *loop __attribute__((unused)), Call *call) {
    fail(call->running, FAILURE_CANCELLED, SLICE("cancelled waiting for a message"));
}

static Activity snapshot(const Call *call, Transcript *into) {
    show_arrivals(call->running, into, body_so_far);
    return ACTIVITY_RECEIVING;
}

const StepKind receive_kind = {
    .key = &(const FormatKey){KEY("receive", SHAPE_SECTION, "Takes messages from an open channel."),
                              .section = &format_receive},
    .answers = &message_answers,
    .load = load,
    .write_title = write_title,
    .render = render,
    .start = start,
    .cancel = cancel,
    .snapshot = snapshot,
};
