#include "import/curl/curl_request.h"

#include "import/curl/curl_data.h"
#include "import/curl/curl_form.h"
#include "import/curl/curl_headers.h"
#include "import/curl/curl_target.h"
#include "import/curl/shell_program.h"
#include "import/import_auth.h"
#include "import/import_env.h"
#include "import/import_text.h"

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
        request->is_get |= argument.kind == OPTION_GET;
        request->is_globless |= argument.kind == OPTION_GLOBOFF;
        request->keeps_dots |= argument.kind == OPTION_PATH_AS_IS;
        if (argument.kind == OPTION_LOCATION)
            request->step.redirects = REDIRECTS_ON;
        import_curl_headers_add(request, argument);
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
    if (pair.len && !request->aws.len) {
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
    import_curl_target_set(&request, url);
    import_curl_form_finish(&request);
    set_auth(&request);
    set_method(&request);
    import_curl_headers_finish(&request);
    buffer_free(&request.query);
    buffer_free(&request.cookies);
    return request.step;
}
