#include "kinds/http/render.h"

#include "kinds/http/load/origin_plan.h"
#include "kinds/http/load/url_plan.h"
#include "kinds/http/url.h"
#include "plan/format/format.h"
#include "record/transcript.h"
#include "value/json.h"

// Puts the part of the request that is at fault before the cause.
static bool fail_in(const char *part, Slice name, Arena *arena, Error *error) {
    return error_set(error, arena, "cannot render %s%.*s: %.*s", part, SLICE_ARG(name),
                     SLICE_ARG(error->message));
}

static bool render_checked(const Template *template, Slice method, const Evaluation *evaluation,
                           Slice *text, Error *error) {
    TemplateUrl url;
    if (!template_url(template, evaluation, &url, error))
        return false;
    *text = url.text;
    return url_check_rendered(&url, method, evaluation->arena, error);
}

static bool render_url(const RequestPlan *request, const Evaluation *evaluation, Slice *url,
                       bool *is_under_base, Error *error) {
    if (!render_checked(request->url, request->method, evaluation, url, error))
        return fail_in("the url", SLICE(""), evaluation->arena, error);
    *is_under_base = request->base_url && slice_starts_with(*url, SLICE("/"));
    if (!*is_under_base)
        return !request->is_websocket || target_from_websocket(url, evaluation->arena, error);
    Slice base = {0};
    if (!render_checked(request->base_url, SLICE("GET"), evaluation, &base, error) ||
        !request_check_base_url(base, evaluation->arena, error))
        return fail_in("defaults.baseUrl", SLICE(""), evaluation->arena, error);
    Buffer joined = {0};
    buffer_append(&joined, slice_take(base, base.len - slice_ends_with(base, SLICE("/"))));
    buffer_append(&joined, *url);
    *url = buffer_finish(&joined, evaluation->arena);
    return true;
}

static Slice name_of_part(AuthKind kind, size_t part) {
    const Section *section = kind == AUTH_BEARER      ? &format_auth
                             : kind == AUTH_AWS_SIGV4 ? &format_aws_sigv4
                                                      : &format_basic;
    return slice_of(section->keys[part].name);
}

static bool render_auth(const AuthPlan *plan, const Evaluation *evaluation, Auth *auth,
                        Error *error) {
    *auth = (Auth){.kind = plan->kind};
    for (size_t i = 0; i < AUTH_MAX_PARTS; i++) {
        if (plan->parts[i] &&
            !(template_text(plan->parts[i], evaluation, &auth->parts[i], error) &&
              auth_check_part(plan->kind, i, auth->parts[i], evaluation->arena, error)))
            return fail_in("auth's ", name_of_part(plan->kind, i), evaluation->arena, error);
    }
    return true;
}

static bool render_authorization(const AuthPlan *plan, const Evaluation *evaluation,
                                 RequestDraft *draft, Texts *texts, Error *error) {
    Auth *auth = ARENA_NEW(evaluation->arena, Auth);
    if (!render_auth(plan, evaluation, auth, error))
        return false;
    if (auth->kind == AUTH_AWS_SIGV4 || auth->kind == AUTH_DIGEST) {
        draft->signs_with = auth;
        return true;
    }
    Slice header = auth_header(auth, evaluation->arena);
    texts->items = ARENA_COPY_ARRAY(evaluation->arena, &header, 1);
    return true;
}

typedef enum { PART_QUERY, PART_HEADERS, PART_BODY } FieldsPart;

// Those of a header or a field. A text whose `data` is NULL removes a default header.
static bool render_texts(const FieldPlan *plan, FieldsPart part, const Evaluation *evaluation,
                         RequestDraft *draft, Texts *texts, Error *error) {
    static const char *const words[] = {[PART_QUERY] = "the query field ",
                                        [PART_HEADERS] = "the header ",
                                        [PART_BODY] = "the field "};
    static const Slice none = {0};
    *texts = (Texts){&none, 1};
    if (!plan->value)
        return !plan->auth || render_authorization(plan->auth, evaluation, draft, texts, error);
    return (template_texts(plan->value, evaluation, texts, error) &&
            (part != PART_QUERY || url_check_query_field(plan->value, *texts, draft->method,
                                                         evaluation->arena, error))) ||
           fail_in(words[part], plan->name, evaluation->arena, error);
}

static bool render_fields(FieldPlans plans, FieldsPart part, const Evaluation *evaluation,
                          RequestDraft *draft, Fields *fields, Error *error) {
    Texts *texts = ARENA_ARRAY(evaluation->arena, Texts, plans.count);
    size_t count = 0;
    for (size_t i = 0; i < plans.count; i++) {
        if (!render_texts(&plans.items[i], part, evaluation, draft, &texts[i], error))
            return false;
        count += texts[i].count;
    }
    Field *next = ARENA_ARRAY(evaluation->arena, Field, count);
    *fields = (Fields){next, count};
    for (size_t i = 0; i < plans.count; i++) {
        for (size_t k = 0; k < texts[i].count; k++)
            *next++ = (Field){plans.items[i].name, texts[i].items[k]};
    }
    return true;
}

// A load does not know every secret, so the value of any other default is searched for one.
static bool is_default_credential(const FieldPlan *header, const Evaluation *evaluation,
                                  const SecretFinder *secrets) {
    Slice text = {0};
    if (header->role != FIELD_DEFAULT)
        return header->role == FIELD_DEFAULT_CREDENTIAL;
    return header->value && template_text(header->value, evaluation, &text, &(Error){0}) &&
           secrets->holds_secret(secrets, SLICE(""), text);
}

// The headers that may go to the draft's URL. The draft gets the names of the others.
static FieldPlans headers_for_origin(const RequestPlan *request, const Evaluation *evaluation,
                                     const SecretFinder *secrets, RequestDraft *draft) {
    if (!request->origins || origin_plan_allows(request->origins, draft->url, evaluation))
        return request->headers;
    FieldPlan *kept = ARENA_ARRAY(evaluation->arena, FieldPlan, request->headers.count);
    size_t count = 0;
    Buffer names = {0};
    Slice last = {0};
    for (size_t i = 0; i < request->headers.count; i++) {
        const FieldPlan *header = &request->headers.items[i];
        if (!is_default_credential(header, evaluation, secrets)) {
            kept[count++] = *header;
        } else if (!slice_equal(header->name, last)) {
            buffer_format(&names, "%s%.*s", names.len ? ", " : "", SLICE_ARG(header->name));
            last = header->name;
        }
    }
    draft->withheld = buffer_finish(&names, evaluation->arena);
    return (FieldPlans){kept, count};
}

static bool render_json(const BodyPlan *body, const Evaluation *evaluation, Slice *text,
                        Error *error) {
    if (body->json_count == 1 && !body->json[0].value) {
        *text = body->json[0].text;
        return true;
    }
    Buffer json = {0};
    for (const JsonPart *part = body->json; part < body->json + body->json_count; part++) {
        buffer_append(&json, part->text);
        if (!part->value)
            continue;
        Value value;
        if (!template_value(part->value, evaluation, &value, error)) {
            buffer_free(&json);
            return fail_in("the json body", SLICE(""), evaluation->arena, error);
        }
        json_write(&json, value);
    }
    bool overflowed = json.overflowed;
    *text = buffer_finish(&json, evaluation->arena);
    return !overflowed || error_set(error, evaluation->arena, "the json body is over 1 GiB");
}

static bool render_parts(const BodyPlan *body, const Evaluation *evaluation, RequestDraft *draft,
                         Error *error) {
    Upload *parts = ARENA_COPY_ARRAY(evaluation->arena, body->uploads, body->upload_count);
    draft->uploads = parts;
    draft->keeps_order = true;
    for (size_t i = 0; i < body->upload_count; i++)
        if (body->values[i] && !template_text(body->values[i], evaluation, &parts[i].text, error))
            return fail_in("the part ", parts[i].field, evaluation->arena, error);
    return true;
}

static bool render_body(const BodyPlan *body, const Evaluation *evaluation, RequestDraft *draft,
                        Error *error) {
    draft->body_kind = body->kind;
    draft->uploads = body->uploads;
    draft->upload_count = body->upload_count;
    if (body->values)
        return render_parts(body, evaluation, draft, error);
    if (body->kind == BODY_JSON)
        return render_json(body, evaluation, &draft->text, error);
    if (body->kind == BODY_TEXT)
        return template_text(body->text, evaluation, &draft->text, error) ||
               fail_in("the body", SLICE(""), evaluation->arena, error);
    return render_fields(body->fields, PART_BODY, evaluation, draft, &draft->fields, error);
}

bool render_content(FieldPlans headers, const BodyPlan *body, const Evaluation *evaluation,
                    RequestDraft *draft, Error *error) {
    return render_fields(headers, PART_HEADERS, evaluation, draft, &draft->headers, error) &&
           (!body || render_body(body, evaluation, draft, error));
}

bool render_request(const Call *call, const Evaluation *evaluation, Transcript *transcript,
                    Error *error) {
    const RequestPlan *request = call->spec;
    RequestDraft draft = {.method = request->method};
    bool is_under_base = false;
    return render_url(request, evaluation, &draft.url, &is_under_base, error) &&
           render_fields(request->query, PART_QUERY, evaluation, &draft, &draft.query, error) &&
           render_content(is_under_base
                              ? request->headers
                              : headers_for_origin(request, evaluation, call->secrets, &draft),
                          request->body, evaluation, &draft, error) &&
           request_build(transcript, &draft, call->jar, error);
}
