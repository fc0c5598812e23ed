#include "kinds/http/load/body_plan.h"

#include "base/file.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "plan/load/source.h"
#include "value/json.h"

enum { MULTIPART_FIELDS, MULTIPART_FILES, MULTIPART_PARTS };
enum { UPLOAD_PATH, UPLOAD_FILENAME, UPLOAD_CONTENT_TYPE, PART_NAME, PART_VALUE };
static const FormatKey upload_keys[] = {
    [UPLOAD_PATH] = {KEY("path", SHAPE_TEXT, "The file, as seen from the plan."), .required = true,
                     .elsewhere = "src file"},
    [UPLOAD_FILENAME] = {KEY("filename", SHAPE_TEXT, "By default, the path's last part."),
                         .elsewhere = "name"},
    [UPLOAD_CONTENT_TYPE] = {KEY("contentType", SHAPE_TEXT,
                                 "By default, application/octet-stream."),
                             .elsewhere = "type"},
};
SECTION(upload, .title = "a file of multipart");

static const FormatKey part_keys[] = {
    [UPLOAD_PATH] = {KEY("path", SHAPE_TEXT, "A file to send, as seen from the plan."),
                     .elsewhere = "src file"},
    [UPLOAD_FILENAME] = {KEY("filename", SHAPE_TEXT, "By default the path's last part, or none.")},
    [UPLOAD_CONTENT_TYPE] = {KEY("contentType", SHAPE_TEXT,
                                 "By default application/octet-stream for a file, or none."),
                             .elsewhere = "type"},
    [PART_NAME] = {KEY("name", SHAPE_TEXT, "The name of the form's field."), .required = true},
    [PART_VALUE] = {KEY("value", SHAPE_TEMPLATE, "Text to send, in place of a file."),
                    .elsewhere = "text content body"},
};
SECTION(part, .title = "a part of multipart", .first_listed = PART_NAME);

static const FormatKey multipart_keys[] = {
    [MULTIPART_FIELDS] = {KEY("fields", SHAPE_FIELDS, "The parts that are text.")},
    [MULTIPART_FILES] = {KEY("files", SHAPE_SECTION_MAP, "The parts that are files."),
                         .section = &format_upload, .in_place = SHAPE_NAMES},
    [MULTIPART_PARTS] = {KEY("parts", SHAPE_SECTION_LIST,
                             "Text and files, sent in the order written."),
                         .section = &format_part, .if_none = "is empty; list at least one part"},
};
SECTION(multipart, .title = "multipart");

typedef struct {
    const Context *context;
    Buffer text; // since the last gap
    VECTOR(JsonPart) parts;
} Writer;

static void write_node(Writer *writer, const Site *site);

static void end_part(Writer *writer, const Site *site, const Template *value) {
    Slice text = interner_copy(&site->source->load->interner, buffer_slice(&writer->text));
    VECTOR_PUSH(&writer->parts, (JsonPart){text, value});
    buffer_clear(&writer->text);
}

// A phone number or an address, of which YAML would make another number.
static bool would_be_respelt(Slice number) {
    return slice_at(number, 0) == '+' || ascii_is_one_of(slice_at(number, 1), "xo");
}

static void write_scalar(Writer *writer, const Site *site) {
    Slice text = yaml_node_text(site->node);
    Value value = {0};
    Error error = {0};
    if (site_is_template(text))
        end_part(writer, site, compile_text(site, writer->context, text));
    else if (yaml_node_type(site->node) == VALUE_STRING)
        json_write_string(&writer->text, text);
    else if (yaml_node_type(site->node) == VALUE_NUMBER && would_be_respelt(text))
        site_error(site, "JSON has no number %.*s; quote it to make it a string", SLICE_ARG(text));
    else if (yaml_node_value(site->node, &site->source->arena, &value, &error))
        json_write(&writer->text, value);
    else
        site_error(site, "%.*s", SLICE_ARG(error.message));
}

static void write_list(Writer *writer, const Site *list) {
    buffer_append_byte(&writer->text, '[');
    for (size_t i = 0; i < list->node->len; i++) {
        Site item = site_of_item(list, i);
        if (i > 0)
            buffer_append_byte(&writer->text, ',');
        write_node(writer, &item);
    }
    buffer_append_byte(&writer->text, ']');
}

static void write_map(Writer *writer, const Site *map) {
    buffer_append_byte(&writer->text, '{');
    for (size_t i = 0; i < map->node->len; i++) {
        Slice key = {0};
        if (!site_key(map, &map->node->pairs[i], &key))
            continue;
        if (i > 0)
            buffer_append_byte(&writer->text, ',');
        json_write_string(&writer->text, key);
        buffer_append_byte(&writer->text, ':');
        Site member = site_of_pair(map, &map->node->pairs[i]);
        write_node(writer, &member);
    }
    buffer_append_byte(&writer->text, '}');
}

// An API's own `secretRef` holds a map, as in Kubernetes; vero's holds a name.
static bool is_secret_ref(const YamlNode *node) {
    const YamlNode *name = node->len == 1 ? yaml_node_find(node, SLICE("secretRef")) : NULL;
    return name && name->kind == NODE_SCALAR && !(node->pairs[0].key.flags & NODE_QUOTED);
}

static void write_node(Writer *writer, const Site *site) {
    YamlNodeKind kind = site->node->kind;
    if (!site_expect(site, kind, "a value"))
        return;
    if (is_secret_ref(site->node))
        site_error(site, "secretRef belongs in env; give it a name there, and read it here as "
                         "{{ env.NAME }}, or quote the key to send it as it is");
    else if (kind == NODE_SCALAR)
        write_scalar(writer, site);
    else if (kind == NODE_LIST)
        write_list(writer, site);
    else
        write_map(writer, site);
}

static bool starts_as_json_object(Slice text) {
    return slice_starts_with(text, SLICE("{")) &&
           slice_starts_with(slice_trim(slice_skip(text, 1)), SLICE("\""));
}

static bool reads_json_file(Slice text) {
    return slice_starts_with(text, SLICE("{{")) &&
           slice_starts_with(slice_trim(slice_skip(text, 2)), SLICE("file(")) &&
           slice_contains(text, SLICE(".json"));
}

static void lint_json_body(const Site *site) {
    if (site->node->kind != NODE_SCALAR)
        return;
    Slice text = slice_trim(yaml_node_text(site->node));
    if (reads_json_file(text))
        site_warn(site, "file() gives text, so it is sent as one JSON string; write "
                        "json(file(…)), or send it under bodyFile with a Content-Type");
    if (slice_starts_with(text, SLICE("[")))
        text = slice_trim(slice_skip(text, 1));
    if (starts_as_json_object(text))
        site_warn(site, "this json is text, so it is sent as one JSON string; write it with no "
                        "quotes or | around it, or send it under body with a Content-Type");
}

static void read_json(const Site *site, const Context *context, BodyPlan *body) {
    lint_json_body(site);
    Writer writer = {.context = context};
    write_node(&writer, site);
    if (writer.text.len)
        end_part(&writer, site, NULL);
    body->json =
        INTERN_ARRAY(&site->source->load->interner, writer.parts.items, writer.parts.count);
    body->json_count = writer.parts.count;
    VECTOR_FREE(&writer.parts);
    buffer_free(&writer.text);
}

typedef VECTOR(Upload) Uploads;

static Upload find_or_read(const Site *site, Slice written, size_t max_size) {
    Attachment file = source_attach(site, written, max_size);
    return (Upload){.path = arena_copy(site->source->load->arena, written),
                    .sha256 = file.sha256,
                    .bytes = file.bytes,
                    .location = file.location};
}

static void read_body_file(const Entry *path, size_t max_size, BodyPlan *body) {
    Upload upload = find_or_read(&path->site, path->text, max_size);
    body->uploads = ARENA_COPY_ARRAY(path->site.source->load->arena, &upload, 1);
    body->upload_count = 1;
}

// From the entries of a file or a part, which may have no path.
static Upload read_upload(Source *source, const Entries *entries, Slice field, size_t max_size) {
    Arena *arena = source->load->arena;
    const Entry *path = &entries->at[UPLOAD_PATH], *filename = &entries->at[UPLOAD_FILENAME],
                *type = &entries->at[UPLOAD_CONTENT_TYPE];
    Upload upload = {0};
    if (path->valid) {
        upload = find_or_read(&path->site, path->text, max_size);
        upload.filename = file_name(upload.path);
        upload.content_type = SLICE("application/octet-stream");
    }
    upload.field = arena_copy(arena, field);
    if (filename->valid)
        upload.filename = arena_copy(arena, filename->text);
    if (type->valid)
        upload.content_type = arena_copy(arena, type->text);
    Error error = {0};
    if (type->valid &&
        !request_check_header(SLICE("Content-Type"), type->text, &source->arena, &error))
        site_error(&type->site, "%.*s", SLICE_ARG(error.message));
    return upload;
}

static void read_file(const Site *site, Slice field, size_t max_size, Uploads *uploads) {
    Entries entries = {0};
    Entry *path = &entries.at[UPLOAD_PATH];
    if (site->node->kind == NODE_MAP) {
        section_read(site, &format_upload, &entries);
    } else {
        path->site = *site;
        path->valid = site_literal(site, "a path", &path->text);
    }
    if (path->valid)
        VECTOR_PUSH(uploads, read_upload(site->source, &entries, field, max_size));
}

static void read_files(const Site *map, size_t max_size, BodyPlan *body) {
    Uploads uploads = {0};
    for (size_t i = 0; i < map->node->len; i++) {
        Slice field = {0};
        if (!site_key(map, &map->node->pairs[i], &field))
            continue;
        Site site = site_of_pair(map, &map->node->pairs[i]);
        for (size_t j = 0; j < site_count(&site); j++) {
            Site file = site_at(&site, j);
            read_file(&file, field, max_size, &uploads);
        }
    }
    body->uploads = ARENA_COPY_ARRAY(map->source->load->arena, uploads.items, uploads.count);
    body->upload_count = uploads.count;
    VECTOR_FREE(&uploads);
}

static void read_parts(const Site *list, const Context *context, size_t max_size, BodyPlan *body) {
    Arena *arena = list->source->load->arena;
    Upload *parts = ARENA_ARRAY(arena, Upload, list->node->len);
    const Template **values = ARENA_ARRAY(arena, const Template *, list->node->len);
    for (size_t i = 0; i < list->node->len; i++) {
        Site site = site_of_item(list, i);
        Entries entries;
        if (!section_read(&site, &format_part, &entries))
            continue;
        const Entry *name = &entries.at[PART_NAME], *value = &entries.at[PART_VALUE];
        if (value->written == entries.at[UPLOAD_PATH].written && !entries.has_unknown_key)
            site_error(&site, "a part has exactly one of value, for text, and path, for a file");
        if (value->valid)
            values[i] = compile_template(&value->site, context);
        parts[i] =
            read_upload(list->source, &entries, name->valid ? name->text : SLICE(""), max_size);
    }
    body->uploads = parts;
    body->upload_count = list->node->len;
    body->values = values;
}

static void read_multipart(const Site *site, const Context *context, size_t max_size,
                           BodyPlan *body) {
    Entries entries;
    section_read(site, &format_multipart, &entries);
    const Entry *fields = &entries.at[MULTIPART_FIELDS], *files = &entries.at[MULTIPART_FILES],
                *parts = &entries.at[MULTIPART_PARTS];
    if (fields->valid)
        body->fields = field_plan_read(&fields->site, context);
    if (files->valid)
        read_files(&files->site, max_size, body);
    if (parts->valid)
        read_parts(&parts->site, context, max_size, body);
    if (parts->valid && (fields->valid || files->valid))
        site_error(site, "parts go in the order written, which fields and files do not have; list "
                         "those under parts too");
    if (site->node->len == 0)
        site_error(site, "multipart needs fields, files or both, or else parts");
}

static void read_text_body(const Site *site, const Context *context, BodyPlan *body) {
    if (site->node->kind == NODE_SCALAR)
        body->text = compile_template(site, context);
    else if (site_expect(site, site->node->kind, "text"))
        site_error(
            site, "body takes text; write json to send this as JSON, or form to send it as a form");
}

const BodyPlan *body_plan_read(const Entry *entry, BodyKind kind, const Context *context,
                               size_t max_file_size) {
    BodyPlan body;
    memset(&body, 0, sizeof body); // with its padding
    body.kind = kind;
    if (kind == BODY_FORM)
        body.fields = field_plan_read(&entry->site, context);
    else if (kind == BODY_JSON)
        read_json(&entry->site, context, &body);
    else if (kind == BODY_TEXT)
        read_text_body(&entry->site, context, &body);
    else if (kind == BODY_FILE)
        read_body_file(entry, max_file_size, &body);
    else
        read_multipart(&entry->site, context, max_file_size, &body);
    return INTERN(&entry->site.source->load->interner, &body);
}
