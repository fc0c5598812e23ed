#include "import/curl/curl_form.h"

#include "base/file.h"
#include "import/import_body.h"
#include "import/import_env.h"

// The types that curl guesses.
static Slice type_of(Slice filename) {
    static const char *const types[][2] = {
        {".gif", "image/gif"},      {".jpg", "image/jpeg"},    {".jpeg", "image/jpeg"},
        {".png", "image/png"},      {".svg", "image/svg+xml"}, {".txt", "text/plain"},
        {".htm", "text/html"},      {".html", "text/html"},    {".pdf", "application/pdf"},
        {".xml", "application/xml"}};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (file_has_extension(filename, types[i][0]))
            return slice_of(types[i][1]);
    }
    return SLICE("");
}

// Up to the next semicolon outside quotes. An unclosed quote is a character like any other.
static Slice take_word(ImportPlan *plan, Slice *rest) {
    Slice text = slice_trim(*rest);
    Buffer word = {0};
    for (size_t i = 1; slice_starts_with(text, SLICE("\"")) && i < text.len; i++) {
        if (text.data[i] == '"') {
            *rest = slice_skip(text, i);
            slice_split(rest, ';');
            return buffer_finish(&word, &plan->arena);
        }
        i += text.data[i] == '\\' && i + 1 < text.len && strchr("\\\"", text.data[i + 1]);
        buffer_append_byte(&word, text.data[i]);
    }
    buffer_free(&word);
    return slice_trim(slice_split(rest, ';'));
}

static bool take_prefix(Slice *rest, Slice prefix) {
    bool is_there = slice_starts_with_caseless(slice_trim(*rest), prefix);
    if (is_there)
        *rest = slice_skip(slice_trim(*rest), prefix.len);
    return is_there;
}

static void read_attributes(CurlRequest *request, Slice rest, ImportUpload *part) {
    ImportPlan *plan = request->plan;
    for (bool is_in_type = false; rest.len;) {
        if (take_prefix(&rest, SLICE("filename="))) {
            part->filename = take_word(plan, &rest);
            is_in_type = false;
        } else if (take_prefix(&rest, SLICE("type="))) {
            part->content_type = slice_trim(slice_split(&rest, ';'));
            is_in_type = true;
        } else if (is_in_type && !take_prefix(&rest, SLICE("headers=")) &&
                   !take_prefix(&rest, SLICE("encoder="))) {
            part->content_type.len += 1 + slice_split(&rest, ';').len;
        } else {
            take_word(plan, &rest);
            is_in_type = false;
            import_plan_todo(plan, &request->step.notes,
                             "what follows a ; in the part \"%.*s\" is left out",
                             SLICE_ARG(part->field));
        }
    }
}

static void add_upload(CurlRequest *request, ImportUpload part) {
    part.path = slice_is(part.path, "-") && request->command->input_path.len
                    ? request->command->input_path
                    : import_env_expand(request->plan, part.path);
    if (!part.content_type.len)
        part.content_type = type_of(part.filename);
    if (!part.content_type.len)
        part.content_type = type_of(part.path);
    IMPORT_PUSH(request->plan, &request->step.body.uploads, part);
}

static void add_part(CurlRequest *request, Slice name, Slice rest) {
    bool is_upload = slice_starts_with(rest, SLICE("@"));
    bool is_read = slice_starts_with(rest, SLICE("<"));
    rest = slice_skip(rest, is_upload || is_read);
    ImportUpload part = {.field = name, .path = take_word(request->plan, &rest)};
    read_attributes(request, rest, &part);
    if (is_upload) {
        add_upload(request, part);
        return;
    }
    Slice value = is_read ? import_curl_request_read(request, part.path) : part.path;
    IMPORT_PUSH(request->plan, &request->step.body.fields, (Field){name, value});
    if (part.content_type.len || part.filename.len)
        import_plan_todo(request->plan, &request->step.notes,
                         "the part \"%.*s\" is sent without its type or filename, which only a "
                         "part from a file can have",
                         SLICE_ARG(name));
}

void import_curl_form_add(CurlRequest *request, CurlArgument argument) {
    if (argument.kind != OPTION_FORM && argument.kind != OPTION_FORM_STRING)
        return;
    ImportBody *body = &request->step.body;
    body->kind = IMPORT_BODY_MULTIPART;
    Slice rest = argument.value, name = slice_split(&rest, '=');
    size_t fields = body->fields.count, uploads = body->uploads.count;
    if (!rest.data || !name.len ||
        (argument.kind == OPTION_FORM && slice_starts_with(rest, SLICE("("))))
        import_plan_todo(request->plan, &request->step.notes,
                         "a part that has no name, or is nested, is left out");
    else if (argument.kind == OPTION_FORM_STRING)
        IMPORT_PUSH(request->plan, &body->fields, (Field){name, rest});
    else
        add_part(request, name, rest);
    if (body->fields.count > fields)
        request->is_reordered |=
            uploads || (fields && slice_compare(body->fields.items[fields - 1].name, name) > 0);
    else if (uploads)
        request->is_reordered |= slice_compare(body->uploads.items[uploads - 1].field, name) > 0;
}

void import_curl_form_finish(CurlRequest *request) {
    ImportStep *step = &request->step;
    if (step->body.kind != IMPORT_BODY_MULTIPART)
        return;
    Slice type = import_body_media_type(step);
    if (type.len && !slice_is_caseless(type, "multipart/form-data"))
        import_plan_todo(request->plan, &step->notes,
                         "the parts are sent as multipart/form-data, not as %.*s", SLICE_ARG(type));
    if (request->is_reordered)
        import_plan_comment(
            request->plan, &step->notes,
            SLICE("vero sends the fields and then the files, each in order of name."));
}
