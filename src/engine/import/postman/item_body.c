#include "import/postman/item_body.h"

#include "import/import_body.h"
#include "import/import_env.h"
#include "import/import_upload.h"
#include "import/postman/entry.h"
#include "import/postman/json_source.h"
#include "import/postman/substitution.h"
#include "value/json.h"

static const char *type_of_language(Slice language) {
    static const char *const types[][2] = {{"json", "application/json"},
                                           {"xml", "application/xml"},
                                           {"html", "text/html"},
                                           {"javascript", "application/javascript"}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is(language, types[i][0]))
            return types[i][1];
    return "text/plain";
}

static Slice ensure_content_type(Store *store, const char *otherwise) {
    ImportFields *headers = &store->step->headers;
    if (!import_plan_header(headers, "Content-Type").data)
        IMPORT_PUSH(store->plan, headers, (Field){SLICE("Content-Type"), slice_of(otherwise)});
    return import_env_expand(store->plan, import_plan_header(headers, "Content-Type"));
}

static void set_text(Store *store, Slice source, size_t escaped_len, Slice content_type) {
    ImportBody *body = &store->step->body;
    if (!slice_contains(content_type, SLICE("json")) ||
        !json_source_parse(store, source, escaped_len, &body->json)) {
        *body = (ImportBody){IMPORT_BODY_TEXT, .text = substitution_text(store, source)};
        return;
    }
    body->kind = IMPORT_BODY_JSON;
    if (slice_is(content_type, "application/json"))
        import_plan_remove_header(&store->step->headers, SLICE("Content-Type"));
}

static void read_raw(Store *store, Value body) {
    Arena *arena = &store->plan->arena;
    Slice raw = entry_text(body, "raw", arena);
    if (!raw.len)
        return;
    Slice language = entry_text(value_at(value_at(body, "options"), "raw"), "language", arena);
    Slice type = ensure_content_type(store, type_of_language(language));
    if (slice_contains(language.len ? language : type, SLICE("json")))
        raw = json_source_without_comments(raw, arena);
    set_text(store, raw, 0, type);
}

static void read_graphql(Store *store, Value graphql) {
    static const char *const keys[] = {"query", "operationName", "variables"};
    Arena *arena = &store->plan->arena;
    Buffer json = {0};
    size_t escaped_len = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Slice text = entry_text(graphql, keys[i], arena);
        if (!slice_trim(text).len)
            continue;
        buffer_format(&json, "%s\"%s\":", json.len ? "," : "{", keys[i]);
        if (strcmp(keys[i], "variables") == 0) {
            buffer_append(&json, text);
        } else {
            json_write_string(&json, text);
            escaped_len = json.len;
        }
    }
    buffer_append_text(&json, json.len ? "}" : "{}");
    set_text(store, buffer_finish(&json, arena), escaped_len,
             ensure_content_type(store, "application/json"));
}

static bool read_path(Store *store, Value source, Slice *path) {
    Slice text = json_plain_text(source, &store->plan->arena);
    if (!text.len)
        import_plan_loss(store->plan, store->step,
                         "the request sends a file, but the collection names none");
    return text.len && substitution_literal(store, text, "file", path);
}

static void read_uploads(Store *store, Value part) {
    Arena *arena = &store->plan->arena;
    Value source = value_at(part, "src");
    Value sources = source.kind == VALUE_LIST && source.len ? source : value_list(&source, 1);
    ImportUpload upload = {.filename = entry_text(part, "fileName", arena),
                           .content_type = entry_text(part, "contentType", arena)};
    if (!substitution_literal(store, entry_text(part, "key", arena), "name", &upload.field))
        return;
    for (size_t i = 0; i < sources.len; i++) {
        Value path = sources.items[i].kind == VALUE_LIST ? (Value){0} : sources.items[i];
        if (read_path(store, path, &upload.path))
            IMPORT_PUSH(store->plan, &store->step->body.uploads, upload);
        else
            import_upload_require(store->plan, store->step, upload.field);
    }
}

static void read_fields(Store *store, Value entries, ImportBodyKind kind) {
    Arena *arena = &store->plan->arena;
    ImportStep *step = store->step;
    for (const Value *entry = entries.items; entry < entries.items + entries.len; entry++) {
        if (kind == IMPORT_BODY_MULTIPART && slice_is(entry_text(*entry, "type", arena), "file")) {
            read_uploads(store, *entry);
            continue;
        }
        substitution_add_field(store, *entry, &step->body.fields);
        Slice type = entry_text(*entry, "contentType", arena);
        if (type.len)
            import_plan_todo(store->plan, &step->notes,
                             "the field %.*s is sent without its Content-Type, %.*s",
                             SLICE_ARG(entry_name(*entry, arena)), SLICE_ARG(type));
    }
    if (step->body.fields.count || step->body.uploads.count)
        step->body.kind = kind;
}

static void read_file(Store *store, Value file) {
    ImportBody *body = &store->step->body;
    Slice content = entry_text(file, "content", &store->plan->arena);
    if (content.len)
        *body = (ImportBody){IMPORT_BODY_TEXT, .text = content};
    else if (!entry_text(file, "src", &store->plan->arena).len)
        import_body_require(store->plan, store->step,
                            SLICE("the request sends a file, but the collection names none"));
    else if (read_path(store, value_at(file, "src"), &body->text))
        body->kind = IMPORT_BODY_FILE;
}

void item_body(Store *store, Value body) {
    Arena *arena = &store->plan->arena;
    Slice mode = entry_text(body, "mode", arena);
    if (!mode.len || entry_is(body, "disabled", true))
        return;
    if (slice_is(mode, "raw")) {
        read_raw(store, body);
    } else if (slice_is(mode, "graphql")) {
        read_graphql(store, value_at(body, "graphql"));
    } else if (slice_is(mode, "urlencoded")) {
        read_fields(store, entry_enabled(body, "urlencoded", arena), IMPORT_BODY_FORM);
    } else if (slice_is(mode, "formdata")) {
        read_fields(store, entry_enabled(body, "formdata", arena), IMPORT_BODY_MULTIPART);
        import_plan_remove_header(&store->step->headers, SLICE("Content-Type"));
    } else if (slice_is(mode, "file")) {
        read_file(store, value_at(body, "file"));
    } else if (!slice_is(mode, "none")) {
        import_body_require(
            store->plan, store->step,
            arena_format(arena, "a body of the mode %.*s is not translated", SLICE_ARG(mode)));
    }
}
