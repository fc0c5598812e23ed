#include "import/har/har_import.h"

#include "base/encoding.h"
#include "base/file.h"
#include "import/core/import_body.h"
#include "value/number.h"

#include <inttypes.h>
#include <stdlib.h>

// Reads the parts of a HAR entry. What is missing, or of another type, reads as empty.

static Slice har_entry_text(Value object, const char *key) {
    return value_text_or_empty(value_at(object, key));
}

static Value har_entry_list(Value object, const char *key) {
    Value value = value_at(object, key);
    return value.kind == VALUE_LIST ? value : value_list(NULL, 0);
}

// The response's; 0 where none came.
static unsigned har_entry_status(Value entry) {
    enum { HIGHEST = 999 };
    int64_t status = 0;
    Slice digits = har_entry_text(value_at(entry, "response"), "status");
    bool is_number =
        digits.len && number_scan(digits) == digits.len && number_to_int64(digits, &status);
    return is_number && status > 0 && status <= HIGHEST ? (unsigned)status : 0;
}

static Slice destination_of(Value request) {
    Value headers = har_entry_list(request, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        if (slice_equal_caseless(har_entry_text(headers.items[i], "name"), SLICE("sec-fetch-dest")))
            return har_entry_text(headers.items[i], "value");
    }
    return SLICE("");
}

static bool has_asset_type(Slice type) {
    Slice subtype = slice_trim(slice_split(&type, ';'));
    return slice_is_among_caseless(slice_split(&subtype, '/'), "image font audio video") ||
           slice_is_among_caseless(
               subtype, "css javascript x-javascript ecmascript wasm font-woff font-woff2 "
                        "x-font-woff x-font-ttf vnd.ms-fontobject manifest+json");
}

static bool has_asset_extension(Slice url) {
    Slice name = file_name(slice_split(&url, '?'));
    const char *dot = memrchr(name.data, '.', name.len);
    return dot && slice_is_among_caseless(
                      slice_skip(name, (size_t)(dot - name.data) + 1),
                      "js mjs css map png jpg jpeg gif svg webp avif ico woff woff2 ttf otf "
                      "eot wasm mp3 mp4 webm webmanifest");
}

// Chrome says what asked for it, and other browsers tell the server. A script's own request for an
// image is part of the API, unless the path names a file.
// Whether it fetched a script, a style sheet, an image, a font or the like.
static bool har_entry_is_asset(Value entry) {
    Value request = value_at(entry, "request");
    if (!slice_is(har_entry_text(request, "method"), "GET"))
        return false;
    Slice cause = har_entry_text(entry, "_resourceType");
    cause = cause.len ? cause : destination_of(request);
    bool is_scripted = slice_is_among_caseless(cause, "xhr fetch empty");
    if (!is_scripted &&
        slice_is_among_caseless(cause, "script stylesheet style image font media audio video "
                                       "manifest texttrack track worker serviceworker"))
        return true;
    Slice type = har_entry_text(value_at(value_at(entry, "response"), "content"), "mimeType");
    if (has_asset_extension(har_entry_text(request, "url")))
        return !is_scripted || !slice_contains(type, SLICE("json"));
    return !is_scripted && has_asset_type(type);
}

// A multipart body that a browser recorded as text.

// A recorded file, which is looked for in the working directory only, whatever its name says.
static ImportUpload har_parts_upload(Slice field, Slice filename, Slice content_type) {
    return (ImportUpload){
        .field = field, .path = file_name(filename), .content_type = content_type};
}

// NULL data where the start is not there.
static Slice between(Slice text, Slice start, Slice end) {
    size_t at = slice_find(text, start);
    if (at == SLICE_NOT_FOUND)
        return (Slice){0};
    text = slice_skip(text, at + start.len);
    return slice_take(text, slice_find(text, end));
}

// False where the part is of no use without the rest of the text.
static bool add_part(ImportPlan *plan, ImportBody *body, Slice part) {
    size_t gap = slice_find(part, SLICE("\r\n\r\n"));
    Slice head = slice_take(part, gap), name = between(head, SLICE("; name=\""), SLICE("\""));
    if (gap == SLICE_NOT_FOUND || !name.data)
        return false;
    Slice content = slice_skip(part, gap + 4);
    Slice filename = between(head, SLICE("; filename=\""), SLICE("\""));
    Slice type = between(head, SLICE("\r\nContent-Type: "), SLICE("\r\n"));
    if (!filename.data)
        IMPORT_PUSH(plan, &body->fields, (Field){name, content});
    else
        IMPORT_PUSH(plan, &body->uploads, har_parts_upload(name, filename, type));
    return filename.data ? filename.len && !content.len : !type.data;
}

// Browsers leave the bytes of files out, so the text cannot be sent as it is. Where its files are
// empty, this makes the step's body a `multipart` whose files go by their names.
static void har_parts_split(ImportPlan *plan, ImportStep *step) {
    Slice rest = step->body.text;
    if (step->body.kind != IMPORT_BODY_TEXT || !slice_starts_with(rest, SLICE("--")) ||
        !slice_equal_caseless(import_body_media_type(step), SLICE("multipart/form-data")))
        return;
    Slice boundary = slice_take(rest, slice_find(rest, SLICE("\r\n")));
    Slice delimiter = arena_format(&plan->arena, "\r\n%.*s", SLICE_ARG(boundary));
    ImportBody body = {.kind = IMPORT_BODY_MULTIPART};
    for (rest = slice_skip(rest, boundary.len); !slice_starts_with(rest, SLICE("--"));) {
        size_t len = slice_find(rest, delimiter);
        if (len == SLICE_NOT_FOUND || !add_part(plan, &body, slice_take(rest, len)))
            return;
        rest = slice_skip(rest, len + delimiter.len);
    }
    if (body.uploads.count)
        step->body = body;
}

// The `postData` of a HAR request.

static void add_params(ImportPlan *plan, ImportBody *body, Value params) {
    for (size_t i = 0; i < params.len; i++) {
        Value param = params.items[i];
        Slice name = har_entry_text(param, "name"), filename = har_entry_text(param, "fileName");
        if (body->kind == IMPORT_BODY_MULTIPART && filename.len)
            IMPORT_PUSH(plan, &body->uploads,
                        har_parts_upload(name, filename, har_entry_text(param, "contentType")));
        else
            IMPORT_PUSH(plan, &body->fields, (Field){name, har_entry_text(param, "value")});
    }
}

// The format has no such field for a request, but tools that record binary bodies add one.
static Slice text_of(ImportPlan *plan, Value data) {
    Slice text = har_entry_text(data, "text");
    if (!slice_is(har_entry_text(data, "encoding"), "base64") &&
        !slice_is(har_entry_text(data, "_encoding"), "base64"))
        return text;
    Buffer bytes = {0};
    bool is_read = encoding_read_base64(&bytes, text);
    Slice decoded = buffer_finish(&bytes, &plan->arena);
    return is_read ? decoded : text;
}

// 0 where it is not known.
static uint64_t size_in(Slice digits) {
    uint64_t size = 0;
    return slice_to_unsigned(digits, UINT64_MAX, &size) ? size : 0;
}

// A recorder may leave a body out, cut it or read it as UTF-8, and still keeps this header.
static uint64_t sent_size(Value request) {
    Value headers = har_entry_list(request, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        if (slice_is_caseless(har_entry_text(headers.items[i], "name"), "Content-Length"))
            return size_in(har_entry_text(headers.items[i], "value"));
    }
    return 0;
}

// The step has its headers already.
static void har_body_read(ImportPlan *plan, ImportStep *step, Value request) {
    Value data = value_at(request, "postData"), params = har_entry_list(data, "params");
    Slice text = text_of(plan, data), type = har_entry_text(data, "mimeType");
    uint64_t sent = sent_size(request);
    if (!text.len && !params.len) {
        if (sent || size_in(har_entry_text(request, "bodySize")))
            import_body_require(plan, step, SLICE("the body was not recorded"));
        return;
    }
    if (type.len && !import_plan_header(&step->headers, "Content-Type").data)
        IMPORT_PUSH(plan, &step->headers, (Field){SLICE("Content-Type"), type});
    if (text.len) {
        step->body = (ImportBody){.kind = IMPORT_BODY_TEXT, .text = text};
        har_parts_split(plan, step);
        if (step->body.kind == IMPORT_BODY_TEXT && sent && sent != text.len)
            import_plan_loss(plan, step,
                             "check the body: %" PRIu64 " bytes were sent, and %zu recorded", sent,
                             text.len);
        return;
    }
    bool has_parts =
        slice_equal_caseless(import_body_media_type(step), SLICE("multipart/form-data"));
    step->body.kind = has_parts ? IMPORT_BODY_MULTIPART : IMPORT_BODY_FORM;
    add_params(plan, &step->body, params);
}

// A HAR entry as a step.

enum { NOT_MODIFIED = 304 };

// These belong to the browser's connection, not to the request.
static bool is_transport(Slice name) {
    const Slice names[] = {SLICE("connection"),
                           SLICE("content-length"),
                           SLICE("accept-encoding"),
                           SLICE("keep-alive"),
                           SLICE("te"),
                           SLICE("transfer-encoding"),
                           SLICE("proxy-connection"),
                           SLICE("upgrade"),
                           SLICE("http2-settings"),
                           SLICE("trailer"),
                           SLICE("expect"),
                           SLICE("alt-used"),
                           SLICE("priority"),
                           SLICE("host")};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (name.len == names[i].len && slice_equal_caseless(name, names[i]))
            return true;
    }
    return slice_starts_with(name, SLICE(":"));
}

// HTTP/2 may send each cookie as a header of its own, but HTTP/1.1 allows only one.
static void add_cookies(ImportPlan *plan, ImportStep *step, Buffer *cookies, Value listed) {
    bool has_header = cookies->len > 0;
    for (size_t i = 0; !has_header && i < listed.len; i++) {
        buffer_append_text(cookies, i ? "; " : "");
        buffer_append(cookies, har_entry_text(listed.items[i], "name"));
        buffer_append_byte(cookies, '=');
        buffer_append(cookies, har_entry_text(listed.items[i], "value"));
    }
    if (cookies->len)
        IMPORT_PUSH(plan, &step->headers,
                    (Field){SLICE("Cookie"), buffer_finish(cookies, &plan->arena)});
}

static void add_headers(ImportPlan *plan, ImportStep *step, Value request) {
    Value headers = har_entry_list(request, "headers");
    step->headers.capacity = headers.len + 1;
    step->headers.items = arena_alloc(&plan->arena, step->headers.capacity * sizeof(Field));
    Buffer cookies = {0};
    for (size_t i = 0; i < headers.len; i++) {
        Field header = {har_entry_text(headers.items[i], "name"),
                        har_entry_text(headers.items[i], "value")};
        if (slice_is_caseless(header.name, "cookie")) {
            buffer_append_text(&cookies, cookies.len ? "; " : "");
            buffer_append(&cookies, header.value);
        } else if (!is_transport(header.name)) {
            IMPORT_PUSH(plan, &step->headers, header);
        }
    }
    add_cookies(plan, step, &cookies, har_entry_list(request, "cookies"));
    buffer_free(&cookies);
}

// A 304 tells only of the browser's cache, so the step asks without that.
static void add_assertion(ImportPlan *plan, ImportStep *step, unsigned status) {
    if (status == NOT_MODIFIED) {
        import_plan_remove_header(&step->headers, SLICE("If-None-Match"));
        import_plan_remove_header(&step->headers, SLICE("If-Modified-Since"));
        import_plan_comment(plan, &step->notes,
                            SLICE("The browser had this in its cache, and got a 304."));
        import_plan_assert(plan, step, SLICE("status == 200"));
    } else if (status) {
        import_plan_assert(plan, step, arena_format(&plan->arena, "status == %u", status));
    } else {
        import_plan_loss(plan, step, "no response was recorded; assert the right status");
    }
}

// A later request may send such a credential under any name.
static void note_issued(ImportPlan *plan, const ImportStep *step, Value response) {
    enum { LONGEST_LOGIN = 16 << 10 };
    Value headers = har_entry_list(response, "headers");
    for (size_t i = 0; i < headers.len; i++) {
        Slice name = har_entry_text(headers.items[i], "name");
        if (slice_is_caseless(name, "set-cookie"))
            IMPORT_PUSH(plan, &plan->issued,
                        (Field){name, har_entry_text(headers.items[i], "value")});
    }
    Slice body = har_entry_text(value_at(response, "content"), "text");
    if (slice_is(step->method, "POST") && body.len <= LONGEST_LOGIN)
        IMPORT_PUSH(plan, &plan->issued, (Field){SLICE(""), body});
}

static ImportStep har_request_step(ImportPlan *plan, Value entry) {
    Value request = value_at(entry, "request");
    ImportStep step = {.method = har_entry_text(request, "method"),
                       .url = har_entry_text(request, "url")};
    add_headers(plan, &step, request);
    har_body_read(plan, &step, request);
    add_assertion(plan, &step, har_entry_status(entry));
    note_issued(plan, &step, value_at(entry, "response"));
    return step;
}

typedef enum { KEPT, LEFT_ASSET, LEFT_PREFLIGHT, LEFT_NOT_HTTP, USE_COUNT } EntryUse;

typedef struct {
    const Value *entry;
    Instant start;
} Started;

static EntryUse use_of(Value entry) {
    enum { SWITCHING_PROTOCOLS = 101 };
    Slice url = har_entry_text(value_at(entry, "request"), "url");
    if (!slice_starts_with_caseless(url, SLICE("http")) ||
        har_entry_status(entry) == SWITCHING_PROTOCOLS)
        return LEFT_NOT_HTTP;
    if (slice_is(har_entry_text(entry, "_resourceType"), "preflight"))
        return LEFT_PREFLIGHT;
    return har_entry_is_asset(entry) ? LEFT_ASSET : KEPT;
}

static void note_left_out(ImportPlan *plan, const size_t *counts) {
    static const char *const words[][2] = {
        [LEFT_ASSET] = {"static asset", "static assets"},
        [LEFT_PREFLIGHT] = {"CORS preflight", "CORS preflights"},
        [LEFT_NOT_HTTP] = {"entry that is not HTTP, such as a WebSocket",
                           "entries that are not HTTP, such as WebSockets"}};
    for (size_t use = LEFT_ASSET; use < USE_COUNT; use++) {
        if (!counts[use])
            continue;
        Slice text =
            arena_format(&plan->arena, "left out %zu %s", counts[use], words[use][counts[use] > 1]);
        IMPORT_PUSH(plan, &plan->remarks, text);
        import_plan_comment(plan, &plan->notes,
                            arena_format(&plan->arena, "The import %s.", text.data));
    }
}

static int compare_starts(const void *left, const void *right) {
    const Started *a = left, *b = right;
    int order = instant_compare(a->start, b->start);
    return order ? order : (a->entry > b->entry) - (a->entry < b->entry);
}

// The format does not promise that entries are in order. One with no time stays after the last.
static void add_in_order(ImportPlan *plan, Started *kept, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!instant_parse(har_entry_text(*kept[i].entry, "startedDateTime"), &kept[i].start))
            kept[i].start = i ? kept[i - 1].start : (Instant){0};
    }
    qsort(kept, count, sizeof *kept, compare_starts);
    for (size_t i = 0; i < count; i++) {
        ImportStep step = har_request_step(plan, *kept[i].entry);
        import_sequence_add(plan, &step);
    }
}

bool har_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    Value log = value_at(input->document, "log"), entries = value_at(log, "entries");
    Slice version = har_entry_text(log, "version");
    if (version.len && !slice_starts_with(version, SLICE("1.")))
        return error_set(error, &plan->arena, "this is HAR %.*s; save it as HAR 1.2",
                         SLICE_ARG(version));
    if (entries.kind != VALUE_LIST)
        return error_set(error, &plan->arena, "log.entries must be a list");
    Started *kept = ARENA_ARRAY(&plan->arena, Started, entries.len);
    size_t counts[USE_COUNT] = {0};
    for (size_t i = 0; i < entries.len; i++) {
        if (!har_entry_text(value_at(entries.items[i], "request"), "url").len)
            return error_set(error, &plan->arena, "log.entries[%zu] has no request.url", i);
        EntryUse use = use_of(entries.items[i]);
        if (use == KEPT)
            kept[counts[KEPT]].entry = &entries.items[i];
        counts[use]++;
    }
    if (entries.len && !counts[KEPT])
        return error_set(error, &plan->arena,
                         "it holds only static assets and the like, and no request to import");
    note_left_out(plan, counts);
    add_in_order(plan, kept, counts[KEPT]);
    return true;
}
