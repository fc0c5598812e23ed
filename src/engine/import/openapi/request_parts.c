#include "import/openapi/request_parts.h"

#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "import/openapi/sample.h"
#include "value/json.h"

// An operation's parameters: the required ones, and those of the query that have an example.

typedef struct {
    Slice path;
    Table seen;    // by location and name
    Table in_path; // the text of each, by name
} Parameters;

// OpenAPI has a reader ignore these, which it describes in other places.
static bool is_reserved(Slice location, Slice name) {
    return slice_is(location, "header") &&
           slice_is_among_caseless(name, "Accept Content-Type Authorization");
}

static bool has_example(OpenApiPart part) {
    return openapi_part_field(part, SLICE("example")).value.kind > VALUE_NIL ||
           openapi_part_field(part, SLICE("examples")).value.kind;
}

static bool is_wanted(OpenApiPart parameter, Slice location) {
    if (slice_is(location, "path") ||
        value_equal(openapi_part_field(parameter, SLICE("required")).value, value_boolean(true)))
        return true;
    return slice_is(location, "query") &&
           (has_example(parameter) || has_example(openapi_part_field(parameter, SLICE("schema"))));
}

// What stands before {name}; empty where the path has none.
static Slice place_in(StepBuilder *builder, Slice path, Slice name) {
    size_t at = slice_find(path, arena_format(&builder->plan->arena, "{%.*s}", SLICE_ARG(name)));
    return at == SLICE_NOT_FOUND ? SLICE("") : slice_take(path, at);
}

// One with `content` is a single string in that media type.
static bool value_of(StepBuilder *builder, OpenApiPart parameter, SampleUse use, Value *value) {
    OpenApiPart content = openapi_part_field(parameter, SLICE("content"));
    bool has_content = content.value.kind == VALUE_OBJECT && content.value.len;
    bool is_inside = has_content && !has_example(parameter);
    if (!sample_make(builder, is_inside ? openapi_part_at(content, 0) : parameter, use, value))
        return false;
    if (value->kind <= VALUE_NIL || value->kind == VALUE_BYTES)
        *value = value_string(step_builder_missing(builder, use.name, use.place, SLICE("")));
    if (has_content)
        *value = value_string(json_plain_text(*value, &builder->plan->arena));
    return true;
}

static Slice path_text(StepBuilder *builder, OpenApiPart parameter, Slice name, Value value) {
    Slice style = step_builder_text(parameter, "style");
    if (value.kind <= VALUE_STRING && (!style.len || slice_is(style, "simple")))
        return value.kind == VALUE_STRING &&
                       !import_text_is_literal(builder->plan, value_text(value))
                   ? value_text(value)
                   : step_builder_variable(builder, name, value);
    return style_path(parameter, name, value, &builder->plan->arena);
}

static void place(StepBuilder *builder, Parameters *all, OpenApiPart parameter, Value value) {
    Arena *arena = &builder->plan->arena;
    Slice name = step_builder_text(parameter, "name"),
          location = step_builder_text(parameter, "in");
    ImportFields fields = {0};
    if (slice_is(location, "path")) {
        Slice text = path_text(builder, parameter, name, value);
        table_add(&all->in_path, name)->constant = arena_duplicate(arena, &text, sizeof text);
    } else if (slice_is(location, "header")) {
        IMPORT_PUSH(builder->plan, &fields, (Field){name, style_header(parameter, value, arena)});
    } else {
        style_add_fields(builder->plan, parameter, name, value, &fields);
    }
    for (size_t i = 0; i < fields.count; i++)
        step_builder_add_field(builder, location, fields.items[i]);
}

static bool add_listed(StepBuilder *builder, Parameters *all, OpenApiPart owner) {
    OpenApiPart list = openapi_part_field(owner, SLICE("parameters"));
    if (!openapi_document_expect(&builder->document, list, VALUE_LIST, "\"parameters\"",
                                 builder->error))
        return false;
    for (size_t i = 0; i < list.value.len; i++) {
        OpenApiPart parameter = openapi_part_at(list, i);
        if (!step_builder_resolve(builder, &parameter))
            return false;
        Slice name = step_builder_text(parameter, "name"),
              location = step_builder_text(parameter, "in");
        Slice key =
            arena_format(&builder->plan->arena, "%.*s %.*s", SLICE_ARG(location), SLICE_ARG(name));
        if (table_find(&all->seen, key))
            continue;
        table_add(&all->seen, key);
        if (!name.len || is_reserved(location, name) || !is_wanted(parameter, location))
            continue;
        Value value;
        if (!value_of(builder, parameter,
                      (SampleUse){name, .place = place_in(builder, all->path, name)}, &value))
            return false;
        place(builder, all, parameter, value);
    }
    return true;
}

static Slice fill_path(StepBuilder *builder, const Table *texts, Slice whole) {
    Buffer url = {0};
    Slice path = whole;
    while (path.len) {
        buffer_append(&url, slice_split(&path, '{'));
        if (!path.data)
            break;
        Slice name = slice_split(&path, '}');
        const TableSlot *slot = table_find(texts, name);
        buffer_append(&url, slot ? *(const Slice *)slot->constant
                                 : step_builder_missing(builder, name,
                                                        place_in(builder, whole, name), SLICE("")));
    }
    return buffer_finish(&url, &builder->plan->arena);
}

bool parameters_add(StepBuilder *builder, Slice path, OpenApiPart path_item,
                    OpenApiPart operation) {
    Parameters all = {.path = path};
    bool added = add_listed(builder, &all, operation) && add_listed(builder, &all, path_item);
    builder->step->url = fill_path(builder, &all.in_path, path);
    table_free(&all.seen);
    table_free(&all.in_path);
    return added;
}

// An operation's request body.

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

static void set_content_type(StepBuilder *builder, Slice type) {
    if (!slice_contains(type, SLICE("*")))
        step_builder_add_field(builder, SLICE("header"), (Field){SLICE("Content-Type"), type});
}

// An example is often JSON written in a string, where the schema is no string's.
static Value unwrapped(StepBuilder *builder, OpenApiPart media, Value value) {
    Shape shape;
    Value inner;
    bool is_wrapped = value.kind == VALUE_STRING &&
                      shape_read(&builder->document, openapi_part_field(media, SLICE("schema")),
                                 &shape, &(Error){0}) &&
                      !slice_is(shape_type(&shape), "string") &&
                      json_parse(value_text(value), &builder->plan->arena, &inner, &(Error){0});
    return is_wrapped ? inner : value;
}

static void set_json(StepBuilder *builder, Slice type, Value json) {
    ImportBody *body = &builder->step->body;
    if (import_body_is_writable(builder->plan, json))
        *body = (ImportBody){IMPORT_BODY_JSON, .json = json};
    else
        *body =
            (ImportBody){IMPORT_BODY_TEXT, .text = json_plain_text(json, &builder->plan->arena)};
    if (!slice_is(type, json_type) || body->kind == IMPORT_BODY_TEXT)
        set_content_type(builder, type);
}

static void add_part(StepBuilder *builder, Slice name, Value value) {
    ImportPlan *plan = builder->plan;
    Value parts = value.kind == VALUE_LIST ? value : value_list(&value, 1);
    for (size_t i = 0; i < parts.len; i++) {
        if (parts.items[i].kind == VALUE_BYTES) {
            import_upload_require(plan, builder->step, name);
            import_plan_loss(plan, builder->step, "add a file as \"%.*s\" under multipart.files",
                             SLICE_ARG(name));
        } else {
            IMPORT_PUSH(plan, &builder->step->body.fields,
                        (Field){name, json_plain_text(parts.items[i], &plan->arena)});
        }
    }
}

static void set_fields(StepBuilder *builder, ImportBodyKind kind, OpenApiPart media, Value object) {
    OpenApiPart encodings = openapi_part_field(media, SLICE("encoding"));
    builder->step->body.kind = kind;
    for (size_t i = 0; i < object.len; i++) {
        Member member = object.members[i];
        OpenApiPart rules = openapi_part_field(encodings, member.key);
        // Without rules of its own, an object in a form is JSON.
        if (kind == IMPORT_BODY_MULTIPART ||
            (!rules.value.kind && member.value.kind == VALUE_OBJECT))
            add_part(builder, member.key, member.value);
        else
            style_add_fields(builder->plan, rules, member.key, member.value,
                             &builder->step->body.fields);
    }
}

static void set_body(StepBuilder *builder, Slice type, OpenApiPart media, Value value) {
    ImportBodyKind kind = kind_of(type);
    bool has_value = value.kind && value.kind != VALUE_BYTES;
    if (kind == IMPORT_BODY_JSON && has_value) {
        set_json(builder, type, unwrapped(builder, media, value));
    } else if (kind != IMPORT_BODY_TEXT && value.kind == VALUE_OBJECT) {
        set_fields(builder, kind, media, value);
    } else if (kind != IMPORT_BODY_MULTIPART && has_value && value.kind <= VALUE_STRING) {
        builder->step->body =
            (ImportBody){IMPORT_BODY_TEXT, .text = json_plain_text(value, &builder->plan->arena)};
        set_content_type(builder, type);
    } else if (kind == IMPORT_BODY_MULTIPART) {
        import_plan_loss(builder->plan, builder->step, "add a body of the type %.*s",
                         SLICE_ARG(type));
    } else {
        import_body_require(builder->plan, builder->step,
                            arena_format(&builder->plan->arena,
                                         "the document has no example of this %.*s body",
                                         SLICE_ARG(type)));
        set_content_type(builder, type);
    }
}

bool payload_add(StepBuilder *builder, OpenApiPart operation) {
    OpenApiPart body = openapi_part_field(operation, SLICE("requestBody"));
    if (!step_builder_resolve(builder, &body))
        return false;
    OpenApiPart content = openapi_part_field(body, SLICE("content"));
    if (content.value.kind != VALUE_OBJECT || !content.value.len)
        return true;
    size_t best = best_media(content.value);
    OpenApiPart media = openapi_part_at(content, best);
    Value value;
    SampleUse use = {SLICE("body"),
                     .is_json = kind_of(content.value.members[best].key) == IMPORT_BODY_JSON};
    if (!sample_make(builder, media, use, &value))
        return false;
    set_body(builder, content.value.members[best].key, media, value);
    return true;
}
