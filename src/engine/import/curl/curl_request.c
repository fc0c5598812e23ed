#include "import/curl/curl_request.h"

#include "base/encoding.h"
#include "base/file.h"
#include "import/core/import_text.h"
#include "import/curl/curl_body.h"
#include "import/curl/shell.h"
#include "kinds/http/url.h"

// curl's -H, and the options that stand for a header.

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

// Any other argument is passed over.
static void curl_headers_add(CurlRequest *request, CurlArgument argument) {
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
    if (step->body.kind == IMPORT_BODY_FILE &&
        !import_plan_header(&step->headers, "Content-Type").data)
        import_plan_comment(
            request->plan, &step->notes,
            SLICE("curl names no Content-Type here; vero sends application/octet-stream."));
}

// Adds those that curl implies, and leaves out those that vero adds by itself.
static void curl_headers_finish(CurlRequest *request) {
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

// The URL that curl would ask for.

// A variable at the start is taken to hold the scheme, unless a port or a domain follows it.
static bool lacks_scheme(ImportPlan *plan, Slice url) {
    Slice rest = import_env_expand(plan, url);
    if (url_split(rest, &(Url){0}))
        return false;
    ImportPiece first = import_text_next(plan, &rest);
    return first.literal.len || slice_starts_with(rest, SLICE(":")) ||
           slice_starts_with(rest, SLICE("."));
}

// curl takes one or three slashes after the scheme for two.
static Slice with_two_slashes(ImportPlan *plan, Slice url) {
    Slice rest = url, scheme = slice_split(&rest, ':');
    size_t slashes = 0;
    while (slice_at(rest, slashes) == '/')
        slashes++;
    if ((slashes != 1 && slashes != 3) ||
        !(slice_is_caseless(scheme, "http") || slice_is_caseless(scheme, "https")))
        return url;
    return arena_format(&plan->arena, "%.*s://%.*s", SLICE_ARG(scheme),
                        SLICE_ARG(slice_skip(rest, slashes)));
}

// Quotes keep <id> from the shell, and curl reads {id} as a list of one, but neither is meant so.
static Slice without_placeholders(CurlRequest *request, Slice url) {
    Buffer out = {0};
    while (url.len) {
        size_t len = shell_variable_placeholder_len(url, "<>");
        if (!len && !request->is_globless)
            len = shell_variable_placeholder_len(url, "{}");
        if (len)
            buffer_append(&out, shell_variable_placeholder(request->plan, slice_take(url, len)));
        else
            buffer_append_byte(&out, url.data[0]);
        url = slice_skip(url, len ? len : 1);
    }
    return buffer_finish(&out, &request->plan->arena);
}

static Slice without_glob_escapes(CurlRequest *request, Slice url) {
    Url parts;
    url_split(url, &parts);
    Buffer out = {0};
    bool has_pattern = false;
    for (size_t i = 0; i < url.len; i++) {
        char next = slice_at(url, i + 1);
        if (url.data[i] == '\\' && ascii_is_one_of(next, "[]{}"))
            i++;
        else if (url.data[i] == '{' || (url.data[i] == '[' && next != ']'))
            has_pattern |= url.data + i != parts.host.data;
        buffer_append_byte(&out, url.data[i]);
    }
    if (has_pattern)
        import_plan_loss(
            request->plan, &request->step,
            "curl reads {…} and […] in a URL as patterns; vero sends them as they are");
    return buffer_finish(&out, &request->plan->arena);
}

static Slice with_upload_name(CurlRequest *request, Slice url) {
    Url parts;
    if (request->step.body.kind != IMPORT_BODY_FILE || !request->upload.len ||
        slice_is(request->upload, "-") || !url_split(url, &parts) ||
        (parts.path.len && !slice_ends_with(parts.path, SLICE("/"))))
        return url;
    Buffer out = {0};
    size_t end_of_path = url.len - (parts.query.data ? parts.query.len + 1 : 0);
    buffer_append(&out, slice_take(url, end_of_path));
    buffer_append_text(&out, parts.path.len ? "" : "/");
    encoding_write_percent(&out, file_name(request->upload), SPACE_AS_PERCENT);
    buffer_append(&out, slice_skip(url, end_of_path));
    return buffer_finish(&out, &request->plan->arena);
}

static Slice with_target(CurlRequest *request, Slice url) {
    Url parts;
    if (!slice_starts_with(request->target, SLICE("/")) || !url_split(url, &parts)) {
        import_plan_todo(request->plan, &request->step.notes,
                         "curl's --request-target is not translated");
        return url;
    }
    Slice origin = slice_take(url, (size_t)(parts.host.data - url.data) + parts.host.len +
                                       (parts.port.data ? parts.port.len + 1 : 0));
    return import_text_join(request->plan, origin, request->target);
}

static Slice with_query(CurlRequest *request, Slice url) {
    const char *joint = !slice_contains(url, SLICE("?")) ? "?"
                        : slice_ends_with(url, SLICE("?")) || slice_ends_with(url, SLICE("&"))
                            ? ""
                            : "&";
    return import_text_join(request->plan, import_text_join(request->plan, url, slice_of(joint)),
                            buffer_slice(&request->query));
}

// With its scheme, the request's query, and without dot segments or the escapes of globbing.
static void curl_target_set(CurlRequest *request, Slice url) {
    ImportPlan *plan = request->plan;
    url = without_placeholders(request, slice_take(url, slice_find(url, SLICE("#"))));
    url = with_two_slashes(plan, url);
    if (lacks_scheme(plan, url))
        url = import_text_join(plan, SLICE("http://"), url);
    if (!request->is_globless)
        url = without_glob_escapes(request, url);
    Url parts;
    if (!request->keeps_dots && url_split(url, &parts) && slice_contains(parts.path, SLICE("/.")))
        url = url_resolve(url, url, &plan->arena);
    url = import_text_raw_url(plan, with_upload_name(request, url));
    if (request->query.len)
        url = with_query(request, url);
    request->step.url = request->target.len ? with_target(request, url) : url;
}

void import_curl_request_imply(CurlRequest *request, const char *name, Slice value) {
    import_plan_remove_header(&request->implied, slice_of(name));
    IMPORT_PUSH(request->plan, &request->implied, (Field){slice_of(name), value});
}

Slice import_curl_request_read(CurlRequest *request, Slice path) {
    const ShellCommand *command = request->command;
    bool is_input = slice_is(path, "-");
    Slice bytes = shell_program_bytes(
        request->plan, is_input ? (ShellStream){.text = command->input, .path = command->input_path}
                                : (ShellStream){.path = import_env_expand(request->plan, path)});
    if (bytes.data)
        return bytes;
    return import_env_missing(request->plan, SLICE("input"),
                              "the import could not read what curl reads from %.*s",
                              SLICE_ARG(is_input ? SLICE("standard input") : path))
        ->text;
}

static void set_timeout(CurlRequest *request, Slice seconds) {
    ImportPlan *plan = request->plan;
    seconds = import_env_expand(plan, seconds);
    Slice duration = arena_format(&plan->arena, "0%.*ss", SLICE_ARG(seconds));
    if (!clock_parse_duration(duration, &request->step.timeout))
        import_plan_todo(plan, &request->step.notes, "set a timeout of %.*s seconds",
                         SLICE_ARG(seconds));
}

static void apply(CurlRequest *request, CurlArgument argument) {
    Slice value = argument.value;
    switch (argument.kind) {
    case OPTION_REQUEST:
        request->step.method = value;
        break;
    case OPTION_REQUEST_TARGET:
        request->target = value;
        break;
    case OPTION_UPLOAD_FILE:
        if (request->upload.len)
            import_plan_todo(request->plan, &request->step.notes, "only the last -T is sent");
        request->upload = import_env_expand(request->plan, value);
        break;
    case OPTION_USER:
        request->user = value;
        break;
    case OPTION_AWS:
        request->aws = value;
        break;
    case OPTION_BEARER:
        request->step.auth = (ImportAuth){.kind = IMPORT_AUTH_BEARER, .secret = value};
        break;
    case OPTION_MAX_TIME:
        set_timeout(request, value);
        break;
    default:
        request->is_head |= argument.kind == OPTION_HEAD;
        request->is_digest |= argument.kind == OPTION_DIGEST;
        request->is_get |= argument.kind == OPTION_GET;
        request->is_globless |= argument.kind == OPTION_GLOBOFF;
        request->keeps_dots |= argument.kind == OPTION_PATH_AS_IS;
        if (argument.kind == OPTION_LOCATION)
            request->step.redirects = REDIRECTS_ON;
        curl_headers_add(request, argument);
        import_curl_form_add(request, argument);
    }
}

// provider1:provider2:region:service
static void sign(CurlRequest *request) {
    ImportAuth *auth = &request->step.auth;
    Slice rest = request->aws;
    bool is_aws = slice_equal_caseless(slice_split(&rest, ':'), SLICE("aws"));
    is_aws = is_aws && rest.data && slice_equal_caseless(slice_split(&rest, ':'), SLICE("amz"));
    auth->kind = IMPORT_AUTH_AWS;
    auth->region = is_aws && rest.data ? slice_split(&rest, ':') : SLICE("");
    auth->service = rest;
}

static void set_auth(CurlRequest *request) {
    ImportPlan *plan = request->plan;
    Slice user = request->user;
    if (!user.data || request->step.auth.kind == IMPORT_AUTH_BEARER)
        return;
    Slice pair = import_text_sole_expression(plan, import_env_expand(plan, user));
    if (pair.len && !request->aws.len && !request->is_digest) {
        Slice token = import_text_wrap(plan, user, "base64");
        import_curl_request_imply(request, "Authorization",
                                  import_text_join(plan, SLICE("Basic "), token));
        return;
    }
    request->step.auth = import_auth_basic(user);
    if (!request->step.auth.secret.data) // curl would ask for it
        request->step.auth.secret = import_env_external(plan, SLICE("PASSWORD"))->text;
    if (request->aws.len)
        sign(request);
    else
        request->step.auth.is_digest = request->is_digest;
}

static void set_method(CurlRequest *request) {
    ImportStep *step = &request->step;
    if (step->redirects && slice_is(step->method, "POST"))
        import_plan_comment(
            request->plan, &step->notes,
            SLICE("After a 301, 302 or 303 vero sends a GET, where curl -X would POST."));
    if (!step->method.len)
        step->method = request->is_head                      ? SLICE("HEAD")
                       : request->upload.len                 ? SLICE("PUT")
                       : step->body.kind != IMPORT_BODY_NONE ? SLICE("POST")
                                                             : SLICE("GET");
}

ImportStep import_curl_request_make(ImportPlan *plan, const ShellCommand *command,
                                    const CurlArgument *arguments, size_t count, Slice url) {
    CurlRequest request = {.plan = plan, .command = command};
    import_curl_request_imply(&request, "Accept", SLICE("*/*"));
    for (size_t i = 0; i < count; i++)
        apply(&request, arguments[i]);
    import_curl_data_gather(&request, arguments, count);
    curl_target_set(&request, url);
    import_curl_form_finish(&request);
    set_auth(&request);
    set_method(&request);
    curl_headers_finish(&request);
    buffer_free(&request.query);
    buffer_free(&request.cookies);
    return request.step;
}
