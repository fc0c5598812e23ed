#include "kinds/websocket/websocket_kind.h"

#include "kinds/http/digest.h"
#include "kinds/http/http_kind.h"
#include "kinds/http/load/request_defaults.h"
#include "kinds/http/render.h"
#include "kinds/http/response_value.h"
#include "kinds/websocket/handshake.h"
#include "kinds/websocket/opening.h"
#include "kinds/websocket/websocket.h"

enum { WEBSOCKET_URL, WEBSOCKET_HEADERS, WEBSOCKET_AUTH, WEBSOCKET_PROTOCOLS };

static const FormatKey websocket_keys[] = {
    [WEBSOCKET_URL] = {KEY("url", SHAPE_TEMPLATE,
                           "A ws or wss URL, or a path under defaults.baseUrl."),
                       .required = true, .elsewhere = "uri path endpoint"},
    [WEBSOCKET_HEADERS] = {KEY("headers", SHAPE_FIELDS,
                               "Headers of the handshake. null removes a default.")},
    [WEBSOCKET_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL,
                            "Sets Authorization. null removes a default."),
                        .section = &format_auth, .elsewhere = "authorization authentication"},
    [WEBSOCKET_PROTOCOLS] = {KEY("protocols", SHAPE_TEMPLATES,
                                 "The subprotocols to offer. The server must choose one."),
                             .elsewhere = "subprotocols subprotocol"},
};
SECTION(websocket, .title = "websocket");

// The protocols load as values of their header, which handshake_prepare joins.
static FieldPlans read_headers(const Site *site, const Entries *entries, const Context *context) {
    const Entry *map = &entries->at[WEBSOCKET_HEADERS],
                *protocols = &entries->at[WEBSOCKET_PROTOCOLS];
    const FieldPlans own =
        field_plan_read_headers(site, map, &entries->at[WEBSOCKET_AUTH], context);
    FieldPlanList all = {0};
    for (const FieldPlan *header = own.items; header < own.items + own.count; header++) {
        VECTOR_PUSH(&all, *header);
        if (handshake_sets_header(header->name))
            site_error(&map->site, "vero decides the header %.*s of a handshake; remove it",
                       SLICE_ARG(header->name));
    }
    if (protocols->valid && field_plan_has_header(own, HANDSHAKE_PROTOCOL))
        site_error(
            site,
            "protocols sets the header Sec-WebSocket-Protocol, and so does headers; keep one");
    for (size_t i = 0; protocols->valid && i < site_count(&protocols->site); i++) {
        const Site item = site_at(&protocols->site, i);
        VECTOR_PUSH(&all,
                    (FieldPlan){HANDSHAKE_PROTOCOL, .value = compile_template(&item, context)});
    }
    return field_plan_finish(&all, &site->source->arena);
}

static void load(const Entry *entry, const Context *context, Step *step) {
    const Site *site = &entry->site;
    RequestPlan draft, *request = request_defaults_begin(site->source, &draft);
    *request = (RequestPlan){.method = SLICE("GET"), .is_websocket = true};
    Entries entries;
    section_read(site, &format_websocket, &entries);
    const Entry *url = &entries.at[WEBSOCKET_URL];
    UrlForm form = URL_WHOLE;
    if (url->valid)
        request->url = url_plan_read_websocket(&url->site, context, &form);
    request_defaults_add(url->valid ? &url->site : site, form,
                         (RequestUse){request, step, context->task});
    request->headers = read_headers(site, &entries, context);
    step->spec = request_defaults_end(site->source, request);
}

static Slice write_title(const Step *step, Buffer *target) {
    http_write_title(step, target);
    return SLICE("websocket");
}

// A client of its own keeps these connections apart from those that requests share.
static void *attach(void *shared, Loop *loop) {
    WebSockets *websockets = MEMORY_NEW(WebSockets);
    *websockets = (WebSockets){.loop = loop, .http = http_attach(shared, loop)};
    return websockets;
}

static void detach(void *client) {
    WebSockets *websockets = client;
    websockets_end(websockets);
    http_detach(websockets->http);
    free(websockets);
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error) {
    if (!render_request(call, evaluation, into, error))
        return false;
    handshake_prepare(into);
    return true;
}

static void repeat(const Call *call, Transcript *into) {
    request_repeat(into, call->transcript, call->jar);
    handshake_prepare(into);
}

static bool is_challenged(const Call *call) {
    return digest_is_challenged(call->transcript);
}

static bool meet_challenge(const Call *call, Transcript *into, Error *error) {
    if (!digest_answer(into, call->transcript, call->jar, error))
        return false;
    handshake_prepare(into);
    return true;
}

const StepKind websocket_kind = {
    .key = &(const FormatKey){KEY("websocket", SHAPE_SECTION, "Opens a WebSocket."),
                              .section = &format_websocket, .elsewhere = "ws wss socket"},
    .answers = &upgrade_answers,
    .takes_slot = true,
    .can_open = true,
    .must_open = true,
    .can_send = true,
    .load = load,
    .write_title = write_title,
    .open = http_open,
    .close = http_close,
    .attach = attach,
    .detach = detach,
    .render = render,
    .start = opening_start,
    .cancel = opening_cancel,
    .snapshot = http_snapshot,
    .repeat = repeat,
    .is_challenged = is_challenged,
    .meet_challenge = meet_challenge,
};
