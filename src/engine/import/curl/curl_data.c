#include "import/curl/curl_data.h"

#include "base/encoding.h"
#include "import/curl/shell_program.h"
#include "import/import_env.h"
#include "import/import_text.h"
#include "kinds/http/url.h"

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
