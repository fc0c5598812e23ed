#include "run/render.h"

#include "plan/format.h"
#include "value/json.h"

enum { SCRATCH_WORDS = 512 };

// Puts the part of the request that is at fault before the cause.
static bool fail_in(const char *part, Slice name, Arena *arena, Error *error) {
    return error_set(error, arena, "cannot render %s%.*s: %.*s", part, SLICE_ARG(name),
                     SLICE_ARG(error->message));
}

static bool render_url(const RequestPlan *request, const Evaluation *evaluation, Slice *url,
                       Error *error) {
    if (!template_url(request->url, evaluation, url, error))
        return fail_in("the url", SLICE(""), evaluation->arena, error);
    if (!request->base_url || !slice_starts_with(*url, SLICE("/")))
        return true;
    Slice base;
    if (!template_url(request->base_url, evaluation, &base, error) ||
        !request_check_base_url(base, evaluation->arena, error))
        return fail_in("defaults.baseUrl", SLICE(""), evaluation->arena, error);
    Buffer joined = {0};
    buffer_append(&joined, slice_take(base, base.len - slice_ends_with(base, SLICE("/"))));
    buffer_append(&joined, *url);
    *url = buffer_finish(&joined, evaluation->arena);
    return true;
}

static Slice name_of_part(AuthKind kind, size_t part) {
    const Section *section = kind == AUTH_BEARER  ? &format_auth
                             : kind == AUTH_BASIC ? &format_basic
                                                  : &format_aws_sigv4;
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

// Those of a header or a field. A text whose `data` is NULL removes a default header.
static bool render_texts(const FieldPlan *plan, const char *part, const Evaluation *evaluation,
                         RequestDraft *draft, Texts *texts, Error *error) {
    static const Slice none = {0};
    *texts = (Texts){&none, 1};
    if (plan->value)
        return template_texts(plan->value, evaluation, texts, error) ||
               fail_in(part, plan->name, evaluation->arena, error);
    if (!plan->auth)
        return true;
    Auth *auth = ARENA_NEW(evaluation->arena, Auth);
    if (!render_auth(plan->auth, evaluation, auth, error))
        return false;
    if (auth->kind == AUTH_AWS_SIGV4) {
        draft->signs_with = auth;
        return true;
    }
    Slice header = auth_header(auth, evaluation->arena);
    texts->items = ARENA_COPY_ARRAY(evaluation->arena, &header, 1);
    return true;
}

static bool render_fields(FieldPlans plans, const char *part, const Evaluation *evaluation,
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
        json_write(&json, value_copy(value, evaluation->arena));
    }
    bool overflowed = json.overflowed;
    *text = buffer_finish(&json, evaluation->arena);
    return !overflowed || error_set(error, evaluation->arena, "the json body is over 1 GiB");
}

static bool render_body(const BodyPlan *body, const Evaluation *evaluation, RequestDraft *draft,
                        Error *error) {
    draft->body_kind = body->kind;
    draft->uploads = body->uploads;
    draft->upload_count = body->upload_count;
    if (body->kind == BODY_JSON)
        return render_json(body, evaluation, &draft->text, error);
    if (body->kind == BODY_TEXT)
        return template_text(body->text, evaluation, &draft->text, error) ||
               fail_in("the body", SLICE(""), evaluation->arena, error);
    return render_fields(body->fields, "the field ", evaluation, draft, &draft->fields, error);
}

bool render_request(Exchange *exchange, const RequestPlan *request, const Scope *scope,
                    const CookieJar *jar, Error *error) {
    uint64_t storage[SCRATCH_WORDS];
    Arena scratch = arena_over(storage, sizeof storage);
    const Evaluation evaluation = {.scope = scope, .arena = &scratch, .now = clock_wall()};
    RequestDraft draft = {.method = request->method};
    bool rendered = render_url(request, &evaluation, &draft.url, error) &&
                    render_fields(request->query, "the query field ", &evaluation, &draft,
                                  &draft.query, error) &&
                    render_fields(request->headers, "the header ", &evaluation, &draft,
                                  &draft.headers, error) &&
                    (!request->body || render_body(request->body, &evaluation, &draft, error));
    if (!rendered)
        error->message = arena_copy(&exchange->arena, error->message);
    rendered = rendered && request_build(exchange, &draft, jar, error);
    arena_free(&scratch);
    return rendered;
}
