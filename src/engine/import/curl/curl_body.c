#include "import/curl/curl_body.h"

#include "base/encoding.h"
#include "base/file.h"
#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "import/curl/shell.h"
#include "kinds/http/url.h"

// curl's -d and its kin, --json, --url-query and -T.

typedef struct {
    CurlRequest *request;
    Buffer text;
    size_t count;
    bool is_json;
    bool encodes_variable;
} Data;

static bool is_data(OptionKind kind) {
    return kind >= OPTION_DATA && kind <= OPTION_JSON;
}

// NULL data unless the argument is @path.
static Slice path_of(CurlArgument argument) {
    bool may_read = argument.kind != OPTION_DATA_RAW && argument.kind != OPTION_DATA_URLENCODE;
    return may_read && slice_starts_with(argument.value, SLICE("@")) ? slice_skip(argument.value, 1)
                                                                     : (Slice){0};
}

// content, =content, name=content, @path or name@path.
static void write_encoded(Data *data, Buffer *out, Slice value) {
    bool has_name = slice_contains(value, SLICE("="));
    Slice content = value, name = slice_split(&content, has_name ? '=' : '@');
    if (!content.data) {
        content = name;
        name = SLICE("");
    } else if (!has_name) {
        content = import_curl_request_read(data->request, content);
    }
    buffer_append(out, name);
    buffer_append_text(out, name.len ? "=" : "");
    encoding_write_percent(out, content, SPACE_AS_PLUS);
    data->encodes_variable |=
        out == &data->text && !import_text_is_literal(data->request->plan, content);
}

static void write_without_line_ends(Buffer *out, Slice bytes) {
    for (size_t i = 0; i < bytes.len; i++) {
        if (bytes.data[i] != '\r' && bytes.data[i] != '\n')
            buffer_append_byte(out, bytes.data[i]);
    }
}

static void add(Data *data, CurlArgument argument) {
    CurlRequest *request = data->request;
    Buffer *out = &data->text;
    buffer_append_text(out, out->len && argument.kind != OPTION_JSON ? "&" : "");
    Slice path = path_of(argument);
    if (argument.kind == OPTION_DATA_URLENCODE)
        write_encoded(data, out, argument.value);
    else if (path.data && argument.kind == OPTION_DATA)
        write_without_line_ends(out, import_curl_request_read(request, path));
    else if (path.data)
        buffer_append(out, import_curl_request_read(request, path));
    else
        buffer_append(out, request->is_get ? import_text_wrap(request->plan, argument.value, "raw")
                                           : argument.value);
}

static void add_to_query(Data *data, Slice value) {
    Buffer *query = &data->request->query;
    buffer_append_text(query, query->len ? "&" : "");
    if (slice_starts_with(value, SLICE("+")))
        buffer_append(query, import_text_wrap(data->request->plan, slice_skip(value, 1), "raw"));
    else
        write_encoded(data, query, value);
}

// Empty unless curl would send a file as it is.
static Slice whole_file(CurlRequest *request, CurlArgument argument) {
    Slice path = import_env_expand(request->plan, path_of(argument));
    if (slice_is(path, "-"))
        path = request->command->input_path;
    if (!path.len || argument.kind != OPTION_DATA)
        return path;
    Slice bytes = shell_program_bytes(request->plan, (ShellStream){.path = path});
    return slice_contains(bytes, SLICE("\n")) || slice_contains(bytes, SLICE("\r")) ? SLICE("")
                                                                                    : path;
}

static ImportBody body_of(Data *data, Slice text) {
    ImportPlan *plan = data->request->plan;
    if (!data->encodes_variable)
        return (ImportBody){.kind = IMPORT_BODY_TEXT, .text = text};
    // Only `form` encodes a template's value.
    ImportBody body = {.kind = IMPORT_BODY_FORM};
    Fields fields = form_decode(text, (Fields){0}, &plan->arena);
    for (size_t i = 0; i < fields.count; i++)
        IMPORT_PUSH(plan, &body.fields, fields.items[i]);
    if (!slice_equal(form_encode(fields, &plan->arena), text))
        import_plan_comment(plan, &data->request->step.notes,
                            SLICE("vero sends these fields encoded, and in order of name."));
    return body;
}

static void set_upload(CurlRequest *request) {
    bool is_input = slice_is(request->upload, "-") || slice_is(request->upload, ".");
    Slice path = is_input ? request->command->input_path : request->upload;
    request->step.body =
        (ImportBody){.kind = path.len ? IMPORT_BODY_FILE : IMPORT_BODY_TEXT,
                     .text = path.len ? path : import_curl_request_read(request, SLICE("-"))};
}

static void imply_types(const Data *data) {
    CurlRequest *request = data->request;
    if (data->is_json) {
        import_curl_request_imply(request, "Content-Type", SLICE("application/json"));
        import_curl_request_imply(request, "Accept", SLICE("application/json"));
    } else if (data->count && !request->is_get) {
        import_curl_request_imply(request, "Content-Type",
                                  SLICE("application/x-www-form-urlencoded"));
    }
}

static void deliver(Data *data, Slice path) {
    CurlRequest *request = data->request;
    Slice text = buffer_finish(&data->text, &request->plan->arena);
    bool has_parts = request->step.body.kind == IMPORT_BODY_MULTIPART;
    if ((data->count && !request->is_get) + has_parts + (request->upload.len > 0) > 1)
        import_plan_todo(request->plan, &request->step.notes,
                         "curl refuses more than one of -d, -F and -T; only one is sent");
    if (data->count && request->is_get) {
        buffer_clear(&request->query); // as curl does, -G's data takes the place of --url-query
        buffer_append(&request->query, text);
    } else if (data->count) {
        request->step.body =
            path.len ? (ImportBody){.kind = IMPORT_BODY_FILE, .text = path} : body_of(data, text);
    } else if (request->upload.len) {
        set_upload(request);
    }
}

void import_curl_data_gather(CurlRequest *request, const CurlArgument *arguments, size_t count) {
    Data data = {.request = request};
    CurlArgument last = {0};
    for (size_t i = 0; i < count; i++) {
        data.count += is_data(arguments[i].kind);
        data.is_json |= arguments[i].kind == OPTION_JSON;
        last = is_data(arguments[i].kind) ? arguments[i] : last;
    }
    Slice path = data.count == 1 && !request->is_get ? whole_file(request, last) : SLICE("");
    for (size_t i = 0; i < count; i++) {
        if (is_data(arguments[i].kind) && !path.len)
            add(&data, arguments[i]);
        else if (arguments[i].kind == OPTION_URL_QUERY)
            add_to_query(&data, arguments[i].value);
    }
    imply_types(&data);
    deliver(&data, path);
}

// curl's -F and --form-string.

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
