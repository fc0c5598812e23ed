#include "import/openapi/payload.h"

#include "import/import_body.h"
#include "import/import_upload.h"
#include "import/openapi/sample.h"
#include "import/openapi/style.h"
#include "value/json.h"

static const char json_type[] = "application/json";

static ImportBodyKind kind_of(Slice type) {
    type = slice_trim(slice_split(&type, ';'));
    if (slice_ends_with(type, SLICE("json")) || slice_is(type, "*/*") ||
        slice_is(type, "application/*"))
        return IMPORT_BODY_JSON;
    if (slice_is_caseless(type, "application/x-www-form-urlencoded"))
        return IMPORT_BODY_FORM;
    return slice_is_caseless(type, "multipart/form-data") ? IMPORT_BODY_MULTIPART
                                                          : IMPORT_BODY_TEXT;
}

bool payload_is_json(Slice media_type) {
    return kind_of(media_type) == IMPORT_BODY_JSON && !slice_contains(media_type, SLICE("*"));
}

static size_t best_media(Value content) {
    static const ImportBodyKind order[] = {IMPORT_BODY_JSON, IMPORT_BODY_FORM,
                                           IMPORT_BODY_MULTIPART};
    for (size_t rank = 0; rank < COUNT_OF(order); rank++)
        for (size_t i = 0; i < content.len; i++)
            if (kind_of(content.members[i].key) == order[rank])
                return i;
    return 0;
}

static void set_content_type(Draft *draft, Slice type) {
    if (!slice_contains(type, SLICE("*")))
        draft_add_field(draft, SLICE("header"), (Field){SLICE("Content-Type"), type});
}

// An example is often JSON written in a string, where the schema is no string's.
static Value unwrapped(Draft *draft, OpenApiPart media, Value value) {
    Shape shape;
    Value inner;
    bool is_wrapped = value.kind == VALUE_STRING &&
                      shape_read(&draft->document, openapi_part_field(media, SLICE("schema")),
                                 &shape, &(Error){0}) &&
                      !slice_is(shape_type(&shape), "string") &&
                      json_parse(value_text(value), &draft->plan->arena, &inner, &(Error){0});
    return is_wrapped ? inner : value;
}

static void set_json(Draft *draft, Slice type, Value json) {
    ImportBody *body = &draft->step->body;
    if (import_body_is_writable(draft->plan, json))
        *body = (ImportBody){IMPORT_BODY_JSON, .json = json};
    else
        *body = (ImportBody){IMPORT_BODY_TEXT, .text = json_plain_text(json, &draft->plan->arena)};
    if (!slice_is(type, json_type) || body->kind == IMPORT_BODY_TEXT)
        set_content_type(draft, type);
}

static void add_part(Draft *draft, Slice name, Value value) {
    ImportPlan *plan = draft->plan;
    Value parts = value.kind == VALUE_LIST ? value : value_list(&value, 1);
    for (size_t i = 0; i < parts.len; i++) {
        if (parts.items[i].kind == VALUE_BYTES) {
            import_upload_require(plan, draft->step, name);
            import_plan_loss(plan, draft->step, "add a file as \"%.*s\" under multipart.files",
                             SLICE_ARG(name));
        } else {
            IMPORT_PUSH(plan, &draft->step->body.fields,
                        (Field){name, json_plain_text(parts.items[i], &plan->arena)});
        }
    }
}

static void set_fields(Draft *draft, ImportBodyKind kind, OpenApiPart media, Value object) {
    OpenApiPart encodings = openapi_part_field(media, SLICE("encoding"));
    draft->step->body.kind = kind;
    for (size_t i = 0; i < object.len; i++) {
        Member member = object.members[i];
        OpenApiPart rules = openapi_part_field(encodings, member.key);
        // Without rules of its own, an object in a form is JSON.
        if (kind == IMPORT_BODY_MULTIPART ||
            (!rules.value.kind && member.value.kind == VALUE_OBJECT))
            add_part(draft, member.key, member.value);
        else
            style_add_fields(draft->plan, rules, member.key, member.value,
                             &draft->step->body.fields);
    }
}

static void set_body(Draft *draft, Slice type, OpenApiPart media, Value value) {
    ImportBodyKind kind = kind_of(type);
    bool has_value = value.kind && value.kind != VALUE_BYTES;
    if (kind == IMPORT_BODY_JSON && has_value) {
        set_json(draft, type, unwrapped(draft, media, value));
    } else if (kind != IMPORT_BODY_TEXT && value.kind == VALUE_OBJECT) {
        set_fields(draft, kind, media, value);
    } else if (kind != IMPORT_BODY_MULTIPART && has_value && value.kind <= VALUE_STRING) {
        draft->step->body =
            (ImportBody){IMPORT_BODY_TEXT, .text = json_plain_text(value, &draft->plan->arena)};
        set_content_type(draft, type);
    } else if (kind == IMPORT_BODY_MULTIPART) {
        import_plan_loss(draft->plan, draft->step, "add a body of the type %.*s", SLICE_ARG(type));
    } else {
        import_body_require(draft->plan, draft->step,
                            arena_format(&draft->plan->arena,
                                         "the document has no example of this %.*s body",
                                         SLICE_ARG(type)));
        set_content_type(draft, type);
    }
}

bool payload_add(Draft *draft, OpenApiPart operation) {
    OpenApiPart body = openapi_part_field(operation, SLICE("requestBody"));
    if (!draft_resolve(draft, &body))
        return false;
    OpenApiPart content = openapi_part_field(body, SLICE("content"));
    if (content.value.kind != VALUE_OBJECT || !content.value.len)
        return true;
    size_t best = best_media(content.value);
    OpenApiPart media = openapi_part_at(content, best);
    Value value;
    SampleUse use = {SLICE("body"),
                     .is_json = kind_of(content.value.members[best].key) == IMPORT_BODY_JSON};
    if (!sample_make(draft, media, use, &value))
        return false;
    set_body(draft, content.value.members[best].key, media, value);
    return true;
}
