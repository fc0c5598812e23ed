#include "import/curl/curl_headers.h"

#include "import/import_text.h"

// "Name:" removes a header of curl's own, and "Name;" sends an empty one.
static void add_line(CurlRequest *request, Slice line) {
    ImportPlan *plan = request->plan;
    Slice value = line, name = slice_split(&value, ':');
    if (value.data && slice_trim(value).len)
        IMPORT_PUSH(plan, &request->step.headers, (Field){name, slice_trim(value)});
    else if (value.data)
        IMPORT_PUSH(plan, &request->removed, name);
    else if (slice_ends_with(slice_trim(line), SLICE(";")))
        IMPORT_PUSH(plan, &request->step.headers, (Field){slice_split(&line, ';'), SLICE("")});
    else if (!import_text_is_literal(plan, line))
        import_plan_loss(plan, &request->step,
                         "add the header in %.*s: a name cannot be a template", SLICE_ARG(line));
}

static void add_file(CurlRequest *request, Slice path) {
    for (Slice rest = import_curl_request_read(request, path); rest.len;)
        add_line(request, slice_trim(slice_split(&rest, '\n')));
}

static void add_cookies(CurlRequest *request, Slice value) {
    if (slice_contains(value, SLICE("=")) || !import_text_is_literal(request->plan, value)) {
        buffer_append_text(&request->cookies, request->cookies.len ? "; " : "");
        buffer_append(&request->cookies, value);
    } else if (value.len) {
        import_plan_todo(request->plan, &request->step.notes,
                         "curl reads cookies from a file (-b); send them in a Cookie header");
    }
}

static void set_referer(CurlRequest *request, Slice value) {
    size_t automatic = slice_find(value, SLICE(";auto"));
    if (automatic != SLICE_NOT_FOUND)
        import_plan_todo(request->plan, &request->step.notes,
                         "curl's ;auto is not translated: a redirect keeps the first Referer");
    if (automatic && value.len)
        import_curl_request_imply(request, "Referer", slice_take(value, automatic));
}

void import_curl_headers_add(CurlRequest *request, CurlArgument argument) {
    Slice value = argument.value;
    if (argument.kind == OPTION_HEADER && slice_starts_with(value, SLICE("@")))
        add_file(request, slice_skip(value, 1));
    else if (argument.kind == OPTION_HEADER)
        add_line(request, value);
    else if (argument.kind == OPTION_COOKIE)
        add_cookies(request, value);
    else if (argument.kind == OPTION_REFERER)
        set_referer(request, value);
    else if (argument.kind == OPTION_USER_AGENT && value.len)
        import_curl_request_imply(request, "User-Agent", value);
    else if (argument.kind == OPTION_USER_AGENT)
        add_line(request, SLICE("User-Agent:"));
    else if (argument.kind == OPTION_RANGE)
        import_curl_request_imply(request, "Range",
                                  arena_format(&request->plan->arena, "bytes=%.*s%s",
                                               SLICE_ARG(value),
                                               slice_contains(value, SLICE("-")) ? "" : "-"));
}

static void remove_implied(CurlRequest *request, Slice name) {
    import_plan_remove_header(&request->implied, name);
    if (slice_is_caseless(name, "Authorization"))
        request->step.auth = (ImportAuth){0};
    if (slice_is_caseless(name, "Host") || slice_is_caseless(name, "User-Agent"))
        import_plan_todo(request->plan, &request->step.notes,
                         "curl sends no %.*s here, but vero always sends one", SLICE_ARG(name));
}

static void drop_if(ImportFields *headers, const char *name, const char *value) {
    if (slice_is(import_plan_header(headers, name), value))
        import_plan_remove_header(headers, slice_of(name));
}

static void note_differences(CurlRequest *request) {
    ImportStep *step = &request->step;
    Slice codings = import_plan_header(&step->headers, "Accept-Encoding");
    if (slice_contains(codings, SLICE("br")) || slice_contains(codings, SLICE("deflate")) ||
        slice_contains(codings, SLICE("zstd")))
        import_plan_comment(request->plan, &step->notes,
                            SLICE("vero decodes only gzip. If the server picks another coding, "
                                  "remove Accept-Encoding."));
    if (step->body.kind == IMPORT_BODY_FILE &&
        !import_plan_header(&step->headers, "Content-Type").data)
        import_plan_comment(
            request->plan, &step->notes,
            SLICE("curl names no Content-Type here; vero sends application/octet-stream."));
}

void import_curl_headers_finish(CurlRequest *request) {
    ImportFields *headers = &request->step.headers;
    if (request->cookies.len)
        import_curl_request_imply(
            request, "Cookie", arena_copy(&request->plan->arena, buffer_slice(&request->cookies)));
    for (size_t i = 0; i < request->removed.count; i++)
        remove_implied(request, request->removed.items[i]);
    for (size_t i = 0; i < request->implied.count; i++) {
        if (!import_plan_header(headers, request->implied.items[i].name.data).data)
            IMPORT_PUSH(request->plan, headers, request->implied.items[i]);
    }
    drop_if(headers, "User-Agent", "vero");
    drop_if(headers, "Accept-Encoding", "gzip");
    note_differences(request);
}
