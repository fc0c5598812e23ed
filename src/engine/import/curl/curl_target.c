#include "import/curl/curl_target.h"

#include "base/encoding.h"
#include "base/file.h"
#include "import/curl/shell_variable.h"
#include "import/import_env.h"
#include "import/import_text.h"
#include "kinds/http/url.h"

// A variable at the start is taken to hold the scheme, unless a port or a domain follows it.
static bool lacks_scheme(ImportPlan *plan, Slice url) {
    Slice rest = import_env_expand(plan, url);
    if (url_split(rest, &(Url){0}))
        return false;
    ImportPiece first = import_text_next(plan, &rest);
    return first.literal.len || slice_starts_with(rest, SLICE(":")) ||
           slice_starts_with(rest, SLICE("."));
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
        slice_is(request->upload, "-") || !url_split(url, &parts) || parts.query.data ||
        (parts.path.len && !slice_ends_with(parts.path, SLICE("/"))))
        return url;
    Buffer out = {0};
    buffer_append(&out, url);
    buffer_append_text(&out, parts.path.len ? "" : "/");
    encoding_write_percent(&out, file_name(request->upload), SPACE_AS_PERCENT);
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

void import_curl_target_set(CurlRequest *request, Slice url) {
    ImportPlan *plan = request->plan;
    url = without_placeholders(request, slice_take(url, slice_find(url, SLICE("#"))));
    if (lacks_scheme(plan, url))
        url = import_text_join(plan, SLICE("http://"), url);
    if (!request->is_globless)
        url = without_glob_escapes(request, url);
    Url parts;
    if (!request->keeps_dots && url_split(url, &parts) && slice_contains(parts.path, SLICE("/.")))
        url = url_resolve(&parts, url, &plan->arena);
    url = import_text_raw_url(plan, with_upload_name(request, url));
    if (request->query.len)
        url = with_query(request, url);
    request->step.url = request->target.len ? with_target(request, url) : url;
}
