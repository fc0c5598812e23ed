#include "kinds/listen/listen_kind.h"

#include "kinds/http/render.h"
#include "kinds/http/url.h"
#include "kinds/listen/listener.h"

#include <arpa/inet.h>
#include <errno.h>

enum { REPLY_STATUS, REPLY_HEADERS, REPLY_JSON, REPLY_BODY };
enum { LISTEN_ADDRESS, LISTEN_PORT, LISTEN_REPLY };
enum { STATUS_OK = 200, STATUS_LAST = 599 };

static const FormatKey reply_keys[] = {
    [REPLY_STATUS] = {KEY("status", SHAPE_COUNT, "From 200 to 599. By default, 200."),
                      .elsewhere = "code statusCode"},
    [REPLY_HEADERS] = {KEY("headers", SHAPE_FIELDS, "Response headers.")},
    [REPLY_JSON] = {KEY("json", SHAPE_ANY, "A JSON body.")},
    [REPLY_BODY] = {KEY("body", SHAPE_TEMPLATE, "A body of text.")},
};
SECTION(reply, .title = "reply");

static const FormatKey listen_keys[] = {
    [LISTEN_ADDRESS] = {KEY("address", SHAPE_TEMPLATE,
                            "The IP address to listen on. By default, 127.0.0.1."),
                        .elsewhere = "host bind"},
    [LISTEN_PORT] = {KEY("port", SHAPE_TEMPLATE, "By default, any that is free.")},
    [LISTEN_REPLY] = {KEY("reply", SHAPE_SECTION,
                          "The answer to each request. By default, an empty 200."),
                      .section = &format_reply, .elsewhere = "response respond"},
};
SECTION(listen, .title = "listen");

typedef struct {
    const Template *address, *port; // or NULL
    unsigned status;
    FieldPlans headers;
    const BodyPlan *body; // or NULL
} ListenPlan;

typedef bool Setter(Slice text, Endpoint *endpoint, Arena *arena, Error *error);

static bool set_address(Slice text, Endpoint *endpoint, Arena *arena, Error *error) {
    return ip_address_parse(text, &endpoint->address) ||
           error_set(error, arena, "address \"%.*s\" must be an IP address, such as 0.0.0.0",
                     SLICE_ARG(text));
}

static bool set_port(Slice text, Endpoint *endpoint, Arena *arena, Error *error) {
    endpoint->port = text.len ? url_port(&(Url){.port = text}) : 0;
    return endpoint->port ||
           error_set(error, arena, "port \"%.*s\" must be a number from 1 to 65535",
                     SLICE_ARG(text));
}

static const Template *read_setting(const Entry *entry, const Context *context, Setter *set) {
    const Template *template = entry->valid ? compile_template(&entry->site, context) : NULL;
    Slice text = {0};
    Error error = {0};
    if (template && template_is_literal(template, &text) &&
        !set(text, &(Endpoint){0}, &entry->site.source->arena, &error))
        site_error(&entry->site, "%.*s", SLICE_ARG(error.message));
    return template;
}

static void read_reply(const Site *site, const Context *context, ListenPlan *plan) {
    Entries entries;
    section_read(site, &format_reply, &entries);
    const Entry *json = &entries.at[REPLY_JSON], *text = &entries.at[REPLY_BODY];
    const int64_t status = section_number_or(&entries.at[REPLY_STATUS], STATUS_OK);
    if (status < STATUS_OK || status > STATUS_LAST)
        site_error(&entries.at[REPLY_STATUS].site, "must be a status from 200 to 599");
    plan->status = (unsigned)status;
    const FieldPlans headers =
        field_plan_read_headers(site, &entries.at[REPLY_HEADERS], &(Entry){0}, context);
    plan->headers.items = ARENA_COPY_ARRAY(site->source->load->arena, headers.items, headers.count);
    plan->headers.count = headers.count;
    if (json->valid && text->valid)
        site_error(site, "a reply has one body; this one sets json and body");
    else if (json->valid || text->valid)
        plan->body = body_plan_read(json->valid ? json : text, json->valid ? BODY_JSON : BODY_TEXT,
                                    context, 0);
    if (plan->body && (status == 204 || status == 304))
        site_error(site, "a reply with status %u has no body; remove it", plan->status);
}

static void load(const Entry *entry, const Context *context, Step *step) {
    ListenPlan *plan = ARENA_NEW(entry->site.source->load->arena, ListenPlan);
    step->spec = plan;
    Entries entries;
    section_read(&entry->site, &format_listen, &entries);
    *plan = (ListenPlan){.address = read_setting(&entries.at[LISTEN_ADDRESS], context, set_address),
                         .port = read_setting(&entries.at[LISTEN_PORT], context, set_port),
                         .status = STATUS_OK};
    if (entries.at[LISTEN_REPLY].valid)
        read_reply(&entries.at[LISTEN_REPLY].site, context, plan);
}

static Slice url_of(const Endpoint *endpoint, Arena *arena) {
    char host[INET6_ADDRSTRLEN] = "";
    const bool is_v4 = IN6_IS_ADDR_V4MAPPED(&endpoint->address);
    if (is_v4)
        inet_ntop(AF_INET, &endpoint->address.s6_addr32[3], host, sizeof host);
    else
        inet_ntop(AF_INET6, &endpoint->address, host, sizeof host);
    const Url url = {.scheme = SLICE("http"),
                     .host = is_v4 ? slice_of(host) : arena_format(arena, "[%s]", host),
                     .port =
                         endpoint->port ? arena_format(arena, "%u", endpoint->port) : SLICE("")};
    return url_join(&url, arena);
}

static bool render_setting(const Template *template, const Evaluation *evaluation, Setter *set,
                           Endpoint *endpoint, Error *error) {
    Slice text = {0};
    return !template || (template_text(template, evaluation, &text, error) &&
                         set(text, endpoint, evaluation->arena, error));
}

static bool render_reply(const ListenPlan *plan, const Evaluation *evaluation, Transcript *into,
                         Error *error) {
    Arena *arena = &into->arena;
    RequestDraft draft = {0};
    if (!render_content(plan->headers, plan->body, evaluation, &draft, error))
        return false;
    Field *headers = ARENA_ARRAY(arena, Field, draft.headers.count + 1);
    size_t count = 0;
    for (size_t i = 0; i < draft.headers.count; i++) {
        const Field header = draft.headers.items[i];
        if (!request_check_header(header.name, header.value, arena, error))
            return false;
        if (header.value.data)
            headers[count++] = header;
    }
    if (draft.body_kind == BODY_JSON && !fields_find(draft.headers, SLICE("Content-Type")).data)
        headers[count++] = (Field){SLICE("Content-Type"), SLICE("application/json")};
    if (count || plan->body || plan->status != STATUS_OK)
        *transcript_add_part(into, DIRECTION_SENT) =
            (Part){.direction = DIRECTION_SENT,
                   .has_body = plan->body != NULL,
                   .label = arena_format(arena, "reply %u", plan->status),
                   .fields = fields_copy((Fields){headers, count}, arena),
                   .body = body_copy(draft.text, arena)};
    return true;
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error) {
    const ListenPlan *plan = call->spec;
    Endpoint *endpoint = into->kind_data = ARENA_NEW(&into->arena, Endpoint);
    endpoint->status = plan->status;
    ip_address_parse(SLICE("127.0.0.1"), &endpoint->address);
    const bool rendered = render_setting(plan->address, evaluation, set_address, endpoint, error) &&
                          render_setting(plan->port, evaluation, set_port, endpoint, error) &&
                          render_reply(plan, evaluation, into, error);
    into->verb = SLICE("listen");
    into->target = url_of(endpoint, &into->arena);
    return rendered;
}

static void repeat(const Call *call, Transcript *into) {
    const Transcript *earlier = call->transcript;
    into->verb = earlier->verb;
    into->target = arena_copy(&into->arena, earlier->target);
    into->kind_data = arena_duplicate(&into->arena, earlier->kind_data, sizeof(Endpoint));
    if (!earlier->part_count)
        return;
    Part *reply = transcript_add_part(into, DIRECTION_SENT);
    reply->label = arena_copy(&into->arena, earlier->parts->label);
    reply->fields = fields_copy(earlier->parts->fields, &into->arena);
    part_share_body(reply, earlier->parts, &into->arena);
}

static const char *cure_of(int cause) {
    switch (cause) {
    case EADDRINUSE:
        return "the port is in use; choose another, or remove port to get a free one";
    case EADDRNOTAVAIL:
        return "this machine has no such address; correct it, or use 0.0.0.0 for all";
    case EACCES:
        return "only root may use this port; choose one from 1024 on";
    default:
        return strerror(cause);
    }
}

static void start(void *loop, Call *call) {
    Transcript *transcript = call->transcript;
    Endpoint endpoint = *(const Endpoint *)transcript->kind_data;
    endpoint.reply = transcript_request(transcript);
    transcript->timing.started = clock_now();
    const int cause = listener_open(&endpoint, call, loop);
    transcript->target = url_of(&endpoint, &transcript->arena);
    transcript->outcome.came = !cause;
    if (cause)
        transcript->failure =
            (Failure){FAILURE_CONNECT, ACTIVITY_CONNECTING,
                      arena_format(&transcript->arena, "cannot listen: %s", cure_of(cause))};
    transcript->timing.phases[PHASE_TOTAL] = clock_now() - transcript->timing.started;
    call->ended(call);
}

enum { FIELD_URL, FIELD_PORT, FIELD_DURATION };

static const FieldDef fields[] = {
    [FIELD_URL] = {"url", FIELD_IS_TARGET},
    [FIELD_PORT] = {"port", FIELD_IS_TARGET},
    [FIELD_DURATION] = {"duration", 0},
};

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    Url url;
    url_split(answer->transcript->target, &url);
    return index == FIELD_URL ? value_string(answer->transcript->target)
                              : value_integer(arena, url_port(&url));
}

static AnswerType answers = {
    .fields = fields, .field_count = COUNT_OF(fields), .field = field_value};

// A call ends within `start`, so there is none to cancel or to look at.
const StepKind listen_kind = {
    .key = &(const FormatKey){KEY("listen", SHAPE_SECTION,
                                  "Opens an HTTP endpoint, such as for a webhook."),
                              .section = &format_listen, .elsewhere = "webhook serve"},
    .answers = &answers,
    .has_body = true,
    .can_open = true,
    .must_open = true,
    .load = load,
    .render = render,
    .start = start,
    .repeat = repeat,
};
