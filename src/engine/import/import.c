#include "import/import.h"

#include "base/file.h"
#include "import/core/import_defaults.h"
#include "import/core/import_repair.h"
#include "import/core/import_secrets.h"
#include "import/core/plan_writer.h"
#include "import/curl/curl_import.h"
#include "import/har/har_import.h"
#include "import/openapi/openapi_import.h"
#include "import/postman/postman_import.h"
#include "value/document.h"
#include "value/json.h"

// Tells what kind of file an input is.

typedef struct {
    const char *title;
    const char *source; // that reads it, or else
    const char *advice;
} Kind;

static bool has(Value object, const char *key) {
    return value_at(object, key).kind != VALUE_ABSENT;
}

static Kind kind_of_postman(Value root) {
    if (has(root, "requests") && (has(root, "order") || has(root, "id") || has(root, "name")))
        return (Kind){"a Postman 1 collection",
                      .advice = "import it into Postman, and export it as Collection v2.1"};
    if (postman_import_is_environment(root))
        return (Kind){"a Postman environment", .source = "postman"};
    Value wrapped = value_at(root, "collection");
    if (has(root, "item") || has(wrapped, "item") || has(value_at(root, "info"), "_postman_id"))
        return (Kind){"a Postman collection", .source = "postman"};
    return (Kind){0};
}

static Kind kind_of_document(Value root) {
    if (has(value_at(root, "log"), "entries"))
        return (Kind){"a HAR file", .source = "har"};
    if (has(root, "swaggerVersion"))
        return (Kind){"a Swagger 1 document", .advice = "convert it to Swagger 2.0 or OpenAPI 3"};
    if (has(root, "tasks"))
        return (Kind){"a vero plan", .advice = "run it with vero run"};
    if (has(root, "openapi") || has(root, "swagger"))
        return (Kind){"an OpenAPI document", .source = "openapi"};
    if (has(root, "asyncapi"))
        return (Kind){"an AsyncAPI document", .advice = "vero tests HTTP APIs only"};
    if (has(root, "__export_format") ||
        slice_contains(value_text_or_empty(value_at(root, "type")), SLICE("insomnia")))
        return (Kind){"an Insomnia export", .advice = "export it from Insomnia as HAR"};
    return kind_of_postman(root);
}

// An indented one may be in the description of a broken document.
static bool has_curl_line(Slice text) {
    while (text.len) {
        Slice line = slice_split(&text, '\n');
        line = slice_skip(line, slice_starts_with(line, SLICE("$ ")) ? 2 : 0);
        if (slice_starts_with(line, SLICE("curl ")) || slice_starts_with(line, SLICE("curl.exe ")))
            return true;
    }
    return false;
}

static Kind kind_of_text(Slice text) {
    if (slice_starts_with(text, SLICE("\x1f\x8b")) || slice_starts_with(text, SLICE("PK\3\4")))
        return (Kind){"a compressed file", .advice = "unpack it first"};
    if (has_curl_line(text))
        return (Kind){"a curl command", .source = "curl"};
    const char *copy_again = "use the browser's \"Copy as cURL\"";
    if (slice_contains(text, SLICE("Invoke-WebRequest ")) ||
        slice_contains(text, SLICE("Invoke-RestMethod ")))
        return (Kind){"a PowerShell command", .advice = copy_again};
    text = slice_trim(text);
    if (slice_starts_with(text, SLICE("fetch(")) || slice_starts_with(text, SLICE("await fetch(")))
        return (Kind){"a JavaScript fetch call", .advice = copy_again};
    if (slice_starts_with(text, SLICE("<")))
        return (Kind){"HTML or XML", .advice = "save the file itself, not a page that shows it"};
    return (Kind){0};
}

static bool refuse(Kind kind, Arena *arena, Error *error) {
    if (kind.source)
        return error_set(error, arena, "this is %s; use vero import %s", kind.title, kind.source);
    return error_set(error, arena, "this is %s; %s", kind.title, kind.advice);
}

static bool refuse_unknown(const char *source, Arena *arena, Error *error) {
    const char *lack = !strcmp(source, "har")       ? "a HAR file: it has no log.entries"
                       : !strcmp(source, "postman") ? "a Postman collection: it has no item"
                                                    : "an OpenAPI document: it has no openapi key";
    return error_set(error, arena, "this is not %s", lack);
}

// Decodes the input's bytes, and reads its document. False unless it is a file for the source of
// this name; the error then says what it is, and what to do with it.
static bool import_kind_expect(const char *source, ImportInput *input, Arena *arena, Error *error) {
    if (!saved_text_decode(input->bytes, arena, &input->bytes, error))
        return false;
    Slice text = input->bytes, trimmed = slice_trim(text);
    if (!trimmed.len)
        return error_set(error, arena, "it is empty");
    bool is_json = trimmed.data[0] == '{' || trimmed.data[0] == '[';
    bool is_read = is_json ? json_parse(text, arena, &input->document, error)
                           : document_parse_yaml(text, arena, &input->document, error);
    Kind kind = is_read ? kind_of_document(input->document) : (Kind){0};
    if (!kind.title)
        kind = kind_of_text(text);
    if (kind.title)
        return (kind.source && !strcmp(kind.source, source)) || refuse(kind, arena, error);
    return !strcmp(source, "curl") || (is_read && refuse_unknown(source, arena, error));
}

const ImportSource import_sources[] = {
    {"curl", import_curl_read},
    {"postman", postman_import_read},
    {"har", har_import_read},
    {"openapi", openapi_import_read},
};

const size_t import_source_count = COUNT_OF(import_sources);

bool import_run(const ImportSource *source, ImportInput input, ImportPlan *plan,
                ImportOutput *output, Error *error) {
    plan->destination = input.destination;
    if (!import_kind_expect(source->name, &input, &plan->arena, error) ||
        !source->read(plan, &input, error))
        return false;
    if (!plan->tasks.count && !plan->is_env_file)
        return error_set(error, &plan->arena, "it holds no request to import");
    import_repair(plan);
    import_origins_extract(plan);
    import_defaults_extract(plan);
    import_secrets_hide(plan, NULL);
    import_sequence_finish(plan);
    output->yaml.ceiling = FILE_MAX_SIZE;
    output->todo_count = plan_writer_write(&output->yaml, plan);
    return !output->yaml.overflowed ||
           error_set(error, &plan->arena,
                     "its plan would be over the limit of %d MiB; import a part of it",
                     FILE_MAX_SIZE >> 20);
}
