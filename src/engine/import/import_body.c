#include "import/import_body.h"

#include "base/encoding.h"
#include "base/text.h"
#include "import/import_env.h"
#include "import/import_text.h"
#include "import/import_upload.h"
#include "kinds/http/url.h"
#include "value/json.h"

// Well within the depth at which a plan's YAML ends.
enum { DEEPEST_JSON = 64 };

static const char json_type[] = "application/json";
static const char form_type[] = "application/x-www-form-urlencoded";

bool import_body_is_key(const ImportPlan *plan, Slice key) {
    return text_is_utf8(key) && !slice_contains(key, SLICE("{{")) &&
           import_text_is_literal(plan, key);
}

static bool is_writable(const ImportPlan *plan, Value value, size_t depth) {
    bool writable = depth < DEEPEST_JSON;
    for (size_t i = 0; writable && value.kind == VALUE_LIST && i < value.len; i++)
        writable = is_writable(plan, value.items[i], depth + 1);
    for (size_t i = 0; writable && value.kind == VALUE_OBJECT && i < value.len; i++)
        writable = import_body_is_key(plan, value.members[i].key) &&
                   is_writable(plan, value.members[i].value, depth + 1);
    return writable;
}

bool import_body_is_writable(const ImportPlan *plan, Value value) {
    return is_writable(plan, value, 0);
}

static bool has_only_keys(const ImportPlan *plan, Fields fields) {
    for (size_t i = 0; i < fields.count; i++) {
        if (!import_body_is_key(plan, fields.items[i].name))
            return false;
    }
    return true;
}

Slice import_body_encode(ImportPlan *plan, const ImportFields *fields) {
    Buffer out = {0};
    for (size_t i = 0; i < fields->count; i++) {
        buffer_append_text(&out, i ? "&" : "");
        encoding_write_percent(&out, fields->items[i].name, SPACE_AS_PLUS);
        buffer_append_byte(&out, '=');
        encoding_write_percent(&out, fields->items[i].value, SPACE_AS_PLUS);
    }
    return buffer_finish(&out, &plan->arena);
}

Slice import_body_media_type(const ImportStep *step) {
    Slice type = import_plan_header(&step->headers, "Content-Type");
    return type.len ? slice_trim(slice_split(&type, ';')) : SLICE("");
}

static void become_text(ImportPlan *plan, ImportStep *step, Slice text, const char *type) {
    step->body = (ImportBody){.kind = IMPORT_BODY_TEXT, .text = text};
    if (!import_body_media_type(step).len)
        IMPORT_PUSH(plan, &step->headers, (Field){SLICE("Content-Type"), slice_of(type)});
}

// In `json`, a string that is one template would take the type of the template's value.
static bool keeps_types(const ImportPlan *plan, Slice json) {
    while (json.len) {
        ImportPiece piece = import_text_next(plan, &json);
        if (!piece.expression.len || !slice_ends_with(piece.literal, SLICE("\"")) ||
            !slice_starts_with(json, SLICE("\"")))
            continue;
        const ImportVariable *variable = import_env_find(plan, piece.expression);
        if (!variable || !(variable->secret_ref.len || variable->value.kind == VALUE_STRING))
            return false;
    }
    return true;
}

static void try_json(ImportPlan *plan, ImportBody *body) {
    Value value;
    Buffer again = {0};
    if (!json_parse(body->text, &plan->arena, &value, &(Error){0}) ||
        (value.kind != VALUE_OBJECT && value.kind != VALUE_LIST))
        return;
    json_write(&again, value);
    if (slice_equal(buffer_slice(&again), body->text) && import_body_is_writable(plan, value) &&
        keeps_types(plan, body->text))
        *body = (ImportBody){.kind = IMPORT_BODY_JSON, .json = value};
    buffer_free(&again);
}

static void try_form(ImportPlan *plan, ImportBody *body) {
    Fields fields = form_decode(body->text, (Fields){0}, &plan->arena);
    if (!fields.count || !slice_equal(form_encode(fields, &plan->arena), body->text) ||
        !has_only_keys(plan, fields))
        return;
    *body = (ImportBody){.kind = IMPORT_BODY_FORM};
    for (size_t i = 0; i < fields.count; i++)
        IMPORT_PUSH(plan, &body->fields, fields.items[i]);
}

ImportBodyKind import_body_declared_kind(const ImportPlan *plan, const ImportStep *step) {
    Slice type = import_body_media_type(step);
    if (!type.len)
        type = import_body_media_type(&(ImportStep){.headers = plan->headers});
    if (slice_is_caseless(type, json_type) || slice_ends_with(type, SLICE("+json")))
        return IMPORT_BODY_JSON;
    return slice_is_caseless(type, form_type) ? IMPORT_BODY_FORM : IMPORT_BODY_TEXT;
}

static void settle_text(ImportPlan *plan, ImportStep *step) {
    ImportBodyKind kind = import_body_declared_kind(plan, step);
    if (kind == IMPORT_BODY_JSON)
        try_json(plan, &step->body);
    else if (kind == IMPORT_BODY_FORM)
        try_form(plan, &step->body);
}

static void settle_json(ImportPlan *plan, ImportStep *step) {
    if (import_body_is_writable(plan, step->body.json))
        return;
    Buffer text = {0};
    json_write(&text, step->body.json);
    become_text(plan, step, buffer_finish(&text, &plan->arena), json_type);
}

static void drop_implied_type(ImportPlan *plan, ImportStep *step) {
    const char *implied = step->body.kind == IMPORT_BODY_JSON   ? json_type
                          : step->body.kind == IMPORT_BODY_FORM ? form_type
                                                                : NULL;
    if (step->body.kind == IMPORT_BODY_MULTIPART ||
        (implied && slice_is(import_plan_header(&step->headers, "Content-Type"), implied) &&
         !import_plan_header(&plan->headers, "Content-Type").data))
        import_plan_remove_header(&step->headers, SLICE("Content-Type"));
}

void import_body_require(ImportPlan *plan, ImportStep *step, Slice reason) {
    Slice text = import_env_missing(plan, SLICE("body"), "%.*s", SLICE_ARG(reason))->text;
    step->body = (ImportBody){IMPORT_BODY_TEXT, .text = text};
}

void import_body_settle(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    Fields fields = {body->fields.items, body->fields.count};
    if (body->kind == IMPORT_BODY_TEXT)
        settle_text(plan, step);
    else if (body->kind == IMPORT_BODY_JSON)
        settle_json(plan, step);
    else if (body->kind == IMPORT_BODY_FORM && (!fields.count || !has_only_keys(plan, fields)))
        become_text(plan, step, import_body_encode(plan, &body->fields), form_type);
    else
        import_upload_settle(plan, step);
    drop_implied_type(plan, step);
}
