#include "import/postman/request_body.h"

#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "import/postman/collection.h"
#include "value/json.h"

// JSON as people write it in Postman: with comments, and with variables in and outside strings.

// Of the string that starts the text, with its quotes.
static size_t string_length(Slice text) {
    size_t at = 1;
    while (at < text.len && text.data[at] != '"')
        at += text.data[at] == '\\' ? 2 : 1;
    return at + 1;
}

// Of the comment that starts the text: 0 for none, and SLICE_NOT_FOUND if it does not end.
static size_t comment_length(Slice text) {
    if (slice_starts_with(text, SLICE("//")))
        return slice_split(&text, '\n').len;
    if (!slice_starts_with(text, SLICE("/*")))
        return 0;
    size_t inside = slice_find(slice_skip(text, 2), SLICE("*/"));
    return inside == SLICE_NOT_FOUND ? inside : inside + 4;
}

static Slice json_source_without_comments(Slice source, Arena *arena) {
    Buffer out = {0};
    while (source.len) {
        size_t len = comment_length(source);
        if (!len) {
            len = source.data[0] == '"' ? string_length(source) : 1;
            buffer_append(&out, slice_take(source, len));
        }
        source = slice_skip(source, len);
    }
    return buffer_finish(&out, arena);
}

// A string that is one template takes the type of its value, so each gets the type it has in
// Postman.
static void write_template(Buffer *out, Store *store, Slice name, bool is_quoted) {
    Arena *arena = &store->plan->arena;
    JsTerm term = store_read_text(store, name), typed = term;
    if (is_quoted)
        typed = js_term_as_string(arena, term);
    else if (term.type == TERM_STRING || term.type == TERM_ANY)
        typed = JS_TERM(arena, TERM_ANY, "json(#1)", js_term_as_string(arena, term));
    Slice mark = import_text_template(store->plan, typed.type ? typed.text : term.text);
    buffer_format(out, "\"%.*s\"", SLICE_ARG(mark));
}

// Postman puts a value between the quotes as it is, so its escapes are JSON's. A plan would escape
// them again.
static Slice with_escapes_read(Store *store, Slice text) {
    ImportPlan *plan = store->plan;
    Buffer out = {0};
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        buffer_append(&out, piece.literal);
        if (!piece.expression.len)
            break;
        Slice mark = import_text_template(plan, piece.expression);
        Slice known = import_env_expand(plan, mark);
        Slice quoted = arena_format(&plan->arena, "\"%.*s\"", SLICE_ARG(known));
        if (!json_parse(quoted, &plan->arena, &(Value){0}, &(Error){0}))
            import_plan_todo(plan, &store->step->notes,
                             "%.*s is escaped in this JSON, but Postman sends it as it is",
                             SLICE_ARG(piece.expression));
        else if (slice_contains(known, SLICE("\\")))
            mark = import_text_template(plan, arena_format(&plan->arena, "json('\"' + %.*s + '\"')",
                                                           SLICE_ARG(piece.expression)));
        buffer_append(&out, mark);
    }
    return buffer_finish(&out, &plan->arena);
}

static void write_string(Buffer *out, Store *store, Slice string, bool is_pasted) {
    Slice text = substitution_text(store, string);
    Slice read = is_pasted ? with_escapes_read(store, text) : text;
    Slice rest = string, before, name;
    if (slice_equal(text, read) && substitution_next(&rest, &before, &name) && before.len == 1 &&
        rest.len == 1)
        write_template(out, store, name, true);
    else
        buffer_append(out, read);
}

static void write_between_strings(Buffer *out, Store *store, Slice rest) {
    for (Slice before, name; substitution_next(&rest, &before, &name);) {
        buffer_append(out, before);
        write_template(out, store, name, false);
    }
    buffer_append(out, rest);
}

// A value whose strings are texts. False unless it is JSON with each variable in a string or as a
// whole value, and none in a key.
// Postman escapes the values of variables only in its first `escaped_len` bytes.
static bool json_source_parse(Store *store, Slice source, size_t escaped_len, Value *json) {
    Arena *arena = &store->plan->arena;
    const char *pasted = source.data + escaped_len;
    Buffer out = {0};
    while (source.len) {
        bool is_string = source.data[0] == '"';
        Slice part =
            slice_take(source, is_string ? string_length(source) : slice_find(source, SLICE("\"")));
        if (is_string)
            write_string(&out, store, part, part.data >= pasted);
        else
            write_between_strings(&out, store, part);
        source = slice_skip(source, part.len);
    }
    Error error;
    return json_parse(buffer_finish(&out, arena), arena, json, &error) &&
           import_body_is_writable(store->plan, *json);
}

// A request's body, in each of Postman's modes.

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
        // Postman replaces any other type.
        Slice type = import_env_expand(store->plan,
                                       import_plan_header(&store->step->headers, "Content-Type"));
        if (store->step->body.kind &&
            !slice_starts_with(type, SLICE("application/x-www-form-urlencoded")))
            import_plan_remove_header(&store->step->headers, SLICE("Content-Type"));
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
