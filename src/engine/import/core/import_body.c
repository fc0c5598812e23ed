#include "import/core/import_body.h"

#include "base/encoding.h"
#include "base/text.h"
#include "import/core/import_text.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "value/json.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// The files and multipart bodies of an imported step.

// NULL for none.
static const char *fault_of_file(ImportPlan *plan, Slice path) {
    if (!import_body_is_key(plan, path) || slice_contains(path, SLICE("\0")))
        return "has a path that is not written out";
    const char *name = arena_copy(&plan->arena, path).data;
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode) || access(name, R_OK) != 0)
        return "was not found";
    return status.st_size > TRANSCRIPT_MAX_BODY ? "is over the limit of 8 MiB" : NULL;
}

static const char *fault_of_upload(ImportPlan *plan, const ImportUpload *upload) {
    if (!import_body_is_key(plan, upload->field) || !import_body_is_key(plan, upload->filename) ||
        !import_body_is_key(plan, upload->content_type) ||
        !request_check_header(SLICE("Content-Type"), upload->content_type, &plan->arena,
                              &(Error){0}))
        return "has a name or a type that a plan cannot write";
    return fault_of_file(plan, upload->path);
}

void import_upload_require(ImportPlan *plan, ImportStep *step, Slice field) {
    Slice name = field.len && import_body_is_key(plan, field) ? field : SLICE("file");
    const ImportVariable *variable = import_env_missing(
        plan, name, "a file; put it under multipart.files, and delete the field that reads this");
    IMPORT_PUSH(plan, &step->body.fields, (Field){name, variable->text});
}

static void report_upload(ImportPlan *plan, ImportStep *step, const ImportUpload *upload,
                          const char *fault) {
    import_upload_require(plan, step, upload->field);
    import_plan_loss(plan, step,
                     "a file %s; add it under multipart.files:\n  %.*s: { path: "
                     "%.*s%s%.*s%s%.*s }",
                     fault, SLICE_ARG(upload->field), SLICE_ARG(upload->path),
                     upload->filename.len ? ", filename: " : "", SLICE_ARG(upload->filename),
                     upload->content_type.len ? ", contentType: " : "",
                     SLICE_ARG(upload->content_type));
}

typedef struct {
    ImportUpload upload;
    size_t position;
} Placed;

static int compare_placed(const void *left, const void *right) {
    const Placed *a = left, *b = right;
    int order = slice_compare(a->upload.field, b->upload.field);
    return order ? order : (a->position > b->position) - (a->position < b->position);
}

static void repair_body_uploads(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    Placed *kept = ARENA_ARRAY(&plan->arena, Placed, body->uploads.count);
    size_t count = 0;
    for (size_t i = 0; i < body->uploads.count; i++) {
        const char *fault = fault_of_upload(plan, &body->uploads.items[i]);
        if (fault)
            report_upload(plan, step, &body->uploads.items[i], fault);
        else
            kept[count++] = (Placed){body->uploads.items[i], i};
    }
    qsort(kept, count, sizeof *kept, compare_placed);
    for (size_t i = 0; i < count; i++) {
        body->uploads.items[i] = kept[i].upload;
        body->uploads.items[i].path = import_path_from_plan(plan, kept[i].upload.path);
    }
    body->uploads.count = count;
}

static void repair_body_fields(ImportPlan *plan, ImportStep *step) {
    ImportFields *fields = &step->body.fields;
    size_t kept = 0;
    for (size_t i = 0; i < fields->count; i++) {
        if (import_body_is_key(plan, fields->items[i].name))
            fields->items[kept++] = fields->items[i];
        else
            import_plan_loss(plan, step,
                             "the part \"%.*s\" is not sent: a plan cannot write its name",
                             SLICE_ARG(fields->items[i].name));
    }
    fields->count = kept;
}

// Each file that cannot be read from the working directory becomes a missing value, with the line
// to put back. A part whose name a plan cannot have becomes a TODO.
static void import_upload_repair(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    const char *fault = body->kind == IMPORT_BODY_FILE ? fault_of_file(plan, body->text) : NULL;
    if (fault) {
        import_body_require(
            plan, step,
            arena_format(&plan->arena,
                         "the body's file %s; or replace the step's body with bodyFile: %.*s",
                         fault, SLICE_ARG(body->text)));
    } else if (body->kind == IMPORT_BODY_FILE) {
        body->text = import_path_from_plan(plan, body->text);
    } else if (body->kind == IMPORT_BODY_MULTIPART) {
        repair_body_fields(plan, step);
        repair_body_uploads(plan, step);
    }
}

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
    for (size_t i = 0; writable && i < value_child_count(value); i++)
        writable = import_body_is_key(plan, value_child_key(value, i)) &&
                   is_writable(plan, value_child(value, i), depth + 1);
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

static void repair_body_text(ImportPlan *plan, ImportStep *step) {
    ImportBodyKind kind = import_body_declared_kind(plan, step);
    if (kind == IMPORT_BODY_JSON)
        try_json(plan, &step->body);
    else if (kind == IMPORT_BODY_FORM)
        try_form(plan, &step->body);
}

static void repair_body_json(ImportPlan *plan, ImportStep *step) {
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

void import_body_repair(ImportPlan *plan, ImportStep *step) {
    ImportBody *body = &step->body;
    Fields fields = {body->fields.items, body->fields.count};
    if (body->kind == IMPORT_BODY_TEXT)
        repair_body_text(plan, step);
    else if (body->kind == IMPORT_BODY_JSON)
        repair_body_json(plan, step);
    else if (body->kind == IMPORT_BODY_FORM && (!fields.count || !has_only_keys(plan, fields)))
        become_text(plan, step, import_body_encode(plan, &body->fields), form_type);
    else
        import_upload_repair(plan, step);
    drop_implied_type(plan, step);
}
