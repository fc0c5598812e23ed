#include "plan/request_plan.h"

#include "plan/auth_plan.h"
#include "plan/compile.h"
#include "plan/defaults.h"
#include "plan/env.h"
#include "plan/field_plan.h"
#include "plan/json_plan.h"
#include "plan/lint.h"
#include "plan/phrase.h"
#include "plan/secrecy.h"
#include "plan/section.h"
#include "plan/upload.h"
#include "plan/url_check.h"

typedef enum { URL_WHOLE, URL_PATH, URL_EITHER } UrlForm;

static Slice read_method(const Entry *entry) {
    if (!entry->valid || slice_is(entry->text, "GET"))
        return SLICE("GET");
    Slice method = entry->text;
    if (!request_is_method(method))
        site_error(&entry->site,
                   "method \"%.*s\" must be an upper case HTTP method such as GET or POST",
                   SLICE_ARG(method));
    return arena_copy(entry->site.source->load->arena, method);
}

// A `when`, the task's own or that of a task it needs, may be there to keep an empty value out.
static bool is_sure_to_run(const Site *site, const Context *context) {
    const TaskDraft *draft = &site->source->load->tasks.items[context->task];
    return !draft->task.when.expr && draft->links.count == 0;
}

// With no `form` it is a base, which must be whole.
static const Template *read_url(const Site *site, const Context *context, Slice method,
                                UrlForm *form) {
    const Template *template = compile_template(site, context);
    if (!template)
        return NULL;
    _Alignas(ARENA_ALIGNMENT) char storage[1024];
    Arena arena = arena_over(storage, sizeof storage);
    const Evaluation evaluation = {.scope = env_scope(site->source), .arena = &arena};
    Error error = {0};
    TemplateUrl known = {0};
    bool is_base = !form;
    bool is_known = env_knows_template(site->source, template) &&
                    template_url(template, &evaluation, &known, &error);
    Slice url = is_known ? known.text : template->parts[0].literal;
    bool is_open = !is_known && request_may_start_url(url), is_sound = true;
    if (!is_base && slice_starts_with(url, SLICE("/")))
        *form = URL_PATH;
    else if (!is_base && is_open && url.len == 0)
        *form = URL_EITHER;
    else if ((is_open || request_check_url(url, &arena, &error)) &&
             (!is_base || request_check_base_url(url, &arena, &error)))
        secrecy_add_url(site->source->load, url);
    else
        is_sound = false;
    if (is_sound && is_known && (is_base || !known.culprit || is_sure_to_run(site, context)))
        is_sound = url_check_rendered(&known, method, &arena, &error);
    if (!is_sound)
        site_error(site, "%.*s", SLICE_ARG(error.message));
    arena_free(&arena);
    return is_sound ? template : NULL;
}

const Template *request_plan_read_base(const Site *site, const Context *context) {
    return read_url(site, context, SLICE("GET"), NULL);
}

static void check_query(const Site *site, const RequestPlan *request) {
    Arena arena = {0};
    const Evaluation evaluation = {.scope = env_scope(site->source), .arena = &arena};
    for (size_t i = 0; i < request->query.count; i++) {
        const FieldPlan *field = &request->query.items[i];
        Texts texts;
        Error error = {0};
        if (template_is_literal(field->value, &(Slice){0}) ||
            !env_knows_template(site->source, field->value) ||
            !template_texts(field->value, &evaluation, &texts, &error) ||
            url_check_query_field(field->value, texts, request->method, &arena, &error))
            continue;
        Site place = site_named(site, field->name, site->line);
        site_error(&place, "%.*s", SLICE_ARG(error.message));
    }
    arena_free(&arena);
}

static FieldPlans read_headers(const Site *site, const Entries *entries, const Context *context) {
    const Entry *map = &entries->at[HTTP_HEADERS], *auth = &entries->at[HTTP_AUTH];
    FieldPlanList headers = {0};
    if (map->valid)
        field_plan_check_header_names(&map->site);
    for (size_t i = 0; map->valid && i < map->site.node->len; i++)
        field_plan_read_header(&map->site, &map->site.node->pairs[i], context, &headers);
    FieldPlan authorization;
    if (auth->valid && auth_plan_read(&auth->site, map, context, &authorization))
        VECTOR_PUSH(&headers, authorization);
    return field_plan_finish(&headers, &site->source->arena);
}

static void read_multipart(const Site *site, const Context *context, BodyPlan *body) {
    Entries entries;
    section_read(site, &format_multipart, &entries);
    if (entries.at[MULTIPART_FIELDS].valid)
        body->fields = field_plan_read(&entries.at[MULTIPART_FIELDS].site, context);
    if (entries.at[MULTIPART_FILES].valid)
        upload_read_parts(&entries.at[MULTIPART_FILES].site, body);
    if (site->node->len == 0)
        site_error(site, "multipart needs fields, files or both");
}

static void read_text_body(const Site *site, const Context *context, BodyPlan *body) {
    if (site->node->kind == NODE_SCALAR)
        body->text = compile_template(site, context);
    else if (site_expect(site, site->node->kind, "text"))
        site_error(
            site, "body takes text; write json to send this as JSON, or form to send it as a form");
}

static const BodyPlan *read_body(const Entry *entry, int key, const Context *context) {
    BodyPlan *body = ARENA_NEW(entry->site.source->load->arena, BodyPlan);
    switch (key) {
    case HTTP_FORM:
        body->kind = BODY_FORM;
        body->fields = field_plan_read(&entry->site, context);
        break;
    case HTTP_JSON:
        body->kind = BODY_JSON;
        lint_json_body(&entry->site);
        json_plan_read(&entry->site, context, body);
        break;
    case HTTP_BODY:
        body->kind = BODY_TEXT;
        read_text_body(&entry->site, context, body);
        break;
    case HTTP_BODY_FILE:
        body->kind = BODY_FILE;
        upload_read_body_file(&entry->site, entry->text, body);
        break;
    default:
        body->kind = BODY_MULTIPART;
        read_multipart(&entry->site, context, body);
    }
    return body;
}

static void read_bodies(const Site *site, const Entries *entries, const Context *context,
                        RequestPlan *request) {
    Phrase bodies = {0};
    for (int key = HTTP_FORM; key <= HTTP_MULTIPART; key++) {
        if (!entries->at[key].valid)
            continue;
        phrase_add(&bodies, slice_of(format_http.keys[key].name));
        request->body = read_body(&entries->at[key], key, context);
    }
    if (bodies.count > 1)
        site_error(site, "an http step sends one body; this one sets %s",
                   phrase_words(&bodies, "and", &site->source->arena));
    if (bodies.count && !entries->at[HTTP_METHOD].written && !site_lost(site, "method"))
        site_error(site, "a request with a body needs a method; add one, such as method: POST");
    if (entries->at[HTTP_MULTIPART].valid &&
        field_plan_has_header(request->headers, SLICE("Content-Type")))
        site_error(&entries->at[HTTP_HEADERS].site, "vero sets the Content-Type of a multipart "
                                                    "body, with its boundary; remove this header");
}

void request_plan_read(const Site *site, const Context *context, RequestPlan *request) {
    Entries entries;
    section_read(site, &format_http, &entries);
    request->method = read_method(&entries.at[HTTP_METHOD]);
    request->follow_redirects =
        (RedirectMode)section_number_or(&entries.at[HTTP_FOLLOW_REDIRECTS], REDIRECTS_OFF);
    UrlForm form = URL_WHOLE;
    if (entries.at[HTTP_URL].valid)
        request->url = read_url(&entries.at[HTTP_URL].site, context, request->method, &form);
    if (form == URL_PATH)
        request->base_url = defaults_require_base_url(&entries.at[HTTP_URL].site, context->task);
    if (form == URL_EITHER)
        request->base_url = defaults_offer_base_url(site->source, context->task);
    if (request->url && form != URL_PATH)
        defaults_check_origin(&entries.at[HTTP_URL].site, context->task, request);
    request->headers = read_headers(site, &entries, context);
    if (entries.at[HTTP_QUERY].valid)
        request->query = field_plan_read(&entries.at[HTTP_QUERY].site, context);
    if (request->query.count && is_sure_to_run(site, context))
        check_query(&entries.at[HTTP_QUERY].site, request);
    read_bodies(site, &entries, context, request);
}
