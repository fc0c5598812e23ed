#include "kinds/grpc/grpc_plan.h"

#include "kinds/grpc/grpc_kind.h"
#include "kinds/grpc/proto_encode.h"
#include "kinds/grpc/proto_file.h"
#include "kinds/http/load/url_plan.h"
#include "plan/load/defaults.h"
#include "value/json.h"

enum { GRPC_URL, GRPC_METHOD, GRPC_JSON, GRPC_HEADERS, GRPC_AUTH, GRPC_PROTO, GRPC_IMPORT_PATHS };

static const FormatKey grpc_keys[] = {
    [GRPC_URL] = {KEY("url", SHAPE_TEMPLATE, "The server: https for TLS, http for cleartext."),
                  .required = true, .elsewhere = "address target host"},
    [GRPC_METHOD] = {KEY("method", SHAPE_TEXT, "As package.Service/Method."), .required = true,
                     .elsewhere = "rpc service"},
    [GRPC_JSON] = {KEY("json", SHAPE_ANY, "The request's message. By default, an empty one."),
                   .elsewhere = "message data body request"},
    [GRPC_HEADERS] = {KEY("headers", SHAPE_FIELDS, "Metadata to send."), .elsewhere = "metadata"},
    [GRPC_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL, "Sets authorization, as bearer or basic."),
                   .section = &format_auth},
    [GRPC_PROTO] = {KEY("proto", SHAPE_TEXT,
                        "A .proto file or a descriptor set. By default, server reflection."),
                    .elsewhere = "protoset protoFile"},
    [GRPC_IMPORT_PATHS] = {KEY("importPaths", SHAPE_NAMES,
                               "The folders where imports start. By default, that of proto."),
                           .elsewhere = "importPath protoPath"},
};
SECTION(grpc, .title = "grpc");

void *grpc_plan_begin_file(const Site *root, const Entry *entries __attribute__((unused))) {
    return proto_files_new(root->source);
}

static bool is_name(Slice name) {
    for (size_t i = 0; i < name.len; i++)
        if (!ascii_is_alnum(name.data[i]) && !ascii_is_one_of(name.data[i], "._"))
            return false;
    return name.len > 0;
}

static Slice read_method_name(const Entry *entry) {
    if (!entry->valid)
        return SLICE("");
    const Slice name = slice_skip(entry->text, slice_at(entry->text, 0) == '/');
    Slice rest = name;
    if (is_name(slice_split(&rest, '/')) && is_name(rest))
        return arena_copy(entry->site.source->load->arena, name);
    site_error(&entry->site, "write the method as package.Service/Method");
    return SLICE("");
}

// With those that gRPC needs, and without those that an http step would add.
static FieldPlans read_headers(const Site *site, const Entries *entries, const Context *context) {
    static const TemplatePart texts[] = {
        {.literal = {"application/grpc", sizeof "application/grpc" - 1}},
        {.literal = {"trailers", sizeof "trailers" - 1}}};
    static const Template values[] = {{&texts[0], 1}, {&texts[1], 1}};
    const FieldPlan added[] = {{SLICE("Content-Type"), .value = &values[0]},
                               {SLICE("TE"), .value = &values[1]},
                               {.name = SLICE("Accept-Encoding")}};
    const FieldPlans own =
        field_plan_read_headers(site, &entries->at[GRPC_HEADERS], &entries->at[GRPC_AUTH], context);
    FieldPlanList all = {0};
    for (size_t i = 0; i < own.count; i++) {
        const AuthPlan *auth = own.items[i].auth;
        if (auth && auth->kind != AUTH_BEARER && auth->kind != AUTH_BASIC)
            site_error(&entries->at[GRPC_AUTH].site, "the auth of grpc is bearer or basic");
        VECTOR_PUSH(&all, own.items[i]);
    }
    for (size_t i = 0; i < COUNT_OF(added); i++)
        if (!field_plan_has_header(own, added[i].name))
            VECTOR_PUSH(&all, added[i]);
    return field_plan_finish(&all, site->source->load->arena);
}

bool grpc_plan_check_open(const ProtoMethod *method, bool opens, Arena *arena, Error *error) {
    if (opens == (method->client_streams || method->server_streams))
        return true;
    return error_set(error, arena,
                     opens ? "%s is not a stream; remove open"
                           : "%s is a stream; give the step open: NAME, and then use send, receive "
                             "and grpcEnd",
                     method->name.data);
}

static void report_at(const Site *site, const ProtoPlace *place, Slice message) {
    const YamlNode *node = site->node;
    if (place && node->kind != NODE_SCALAR && place->index < node->len) {
        const Site inner = node->kind == NODE_LIST ? site_of_item(site, place->index)
                                                   : site_of_pair(site, &node->pairs[place->index]);
        report_at(&inner, place->inner, message);
    } else {
        site_error(site, "%.*s", SLICE_ARG(message));
    }
}

// But for what its templates will yield.
static void check_json(const ProtoMethod *method, const Site *site, const BodyPlan *json) {
    Arena scratch = {0};
    Buffer text = {0};
    for (size_t i = 0; i < json->json_count; i++) {
        buffer_append(&text, json->json[i].text);
        buffer_append_text(&text, json->json[i].value ? PROTO_GAP_JSON : "");
    }
    Value draft;
    Error error;
    const ProtoPlace *place = NULL;
    // What is not JSON has been reported.
    if (json_parse(buffer_finish(&text, &scratch), &scratch, &draft, &error) &&
        !proto_check_draft(method->set, method->input, draft, &scratch, &place, &error))
        report_at(site, place, error.message);
    arena_free(&scratch);
}

void grpc_plan_check_sending(const GrpcPlan *plan, const Site *site, const BodyPlan *json) {
    if (plan && plan->method && json)
        check_json(plan->method, site, json);
}

static void read_types(const Entries *entries, const Step *step, GrpcPlan *plan) {
    const Entry *proto = &entries->at[GRPC_PROTO], *method = &entries->at[GRPC_METHOD];
    Source *source = proto->site.source;
    const ProtoSet *set =
        proto_files_read(defaults_of(source, &grpc_kind), proto, &entries->at[GRPC_IMPORT_PATHS]);
    if (!set || !plan->method_name.len)
        return;
    Error error;
    plan->method = proto_set_find_method(set, plan->method_name, &source->arena, &error);
    if (!plan->method ||
        !grpc_plan_check_open(plan->method, step->details->opens.len, &source->arena, &error))
        site_error(&method->site, "%.*s", SLICE_ARG(error.message));
    else if (plan->request.body)
        check_json(plan->method, &entries->at[GRPC_JSON].site, plan->request.body);
}

void grpc_plan_load(const Entry *entry, const Context *context, Step *step) {
    const Site *site = &entry->site;
    GrpcPlan *plan = ARENA_NEW(site->source->load->arena, GrpcPlan);
    step->spec = plan;
    plan_step_draft(step)->writes = true; // nothing says that a method only reads
    Entries entries;
    section_read(site, &format_grpc, &entries);
    const Entry *url = &entries.at[GRPC_URL], *json = &entries.at[GRPC_JSON];
    plan->request.method = SLICE("POST");
    UrlForm form = URL_WHOLE;
    if (url->valid)
        plan->request.url = url_plan_read(&url->site, context, plan->request.method, &form);
    if (form == URL_PATH)
        site_error(&url->site, "defaults.baseUrl is not for grpc; write the server's whole URL");
    plan->method_name = read_method_name(&entries.at[GRPC_METHOD]);
    plan->request.headers = read_headers(site, &entries, context);
    if (json->valid)
        plan->request.body = body_plan_read(json, BODY_JSON, context, step->details->max_body);
    if (entries.at[GRPC_PROTO].valid)
        read_types(&entries, step, plan);
    else if (entries.at[GRPC_IMPORT_PATHS].valid && !entries.at[GRPC_PROTO].written)
        site_error(&entries.at[GRPC_IMPORT_PATHS].site, "importPaths needs a proto; add one");
}
