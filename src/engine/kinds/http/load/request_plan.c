#include "kinds/http/load/request_plan.h"

#include "kinds/http/load/field_plan.h"
#include "kinds/http/load/request_defaults.h"
#include "kinds/http/load/url_plan.h"
#include "plan/format/section.h"
#include "plan/problem.h"

// The bodies stand together, from HTTP_FORM to HTTP_MULTIPART.
enum {
    HTTP_METHOD,
    HTTP_URL,
    HTTP_HEADERS,
    HTTP_QUERY,
    HTTP_FORM,
    HTTP_JSON,
    HTTP_BODY,
    HTTP_BODY_FILE,
    HTTP_MULTIPART,
    HTTP_AUTH,
    HTTP_FOLLOW_REDIRECTS,
};

static const char *const redirect_modes[] = {"get", NULL};
static const FormatKey http_keys[] = {
    [HTTP_METHOD] = {KEY("method", SHAPE_TEXT, "In upper case. By default, GET.")},
    [HTTP_URL] = {KEY("url", SHAPE_TEMPLATE,
                      "An http or https URL, or a path under defaults.baseUrl."),
                  .required = true, .elsewhere = "uri path endpoint"},
    [HTTP_HEADERS] = {KEY("headers", SHAPE_FIELDS, "Request headers. null removes a default.")},
    [HTTP_QUERY] = {KEY("query", SHAPE_FIELDS, "Pairs to add to the URL's query."),
                    .elsewhere = "params queryParams qs"},
    [HTTP_FORM] = {KEY("form", SHAPE_FIELDS, "A URL-encoded body."), .elsewhere = "urlencoded"},
    [HTTP_JSON] = {KEY("json", SHAPE_ANY, "A JSON body.")},
    [HTTP_BODY] = {KEY("body", SHAPE_TEMPLATE, "A body of text."), .elsewhere = "data raw payload"},
    [HTTP_BODY_FILE] = {KEY("bodyFile", SHAPE_TEXT, "A file to send as the body."),
                        .elsewhere = "file"},
    [HTTP_MULTIPART] = {KEY("multipart", SHAPE_SECTION, "A multipart/form-data body."),
                        .section = &format_multipart, .elsewhere = "formData"},
    [HTTP_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL,
                       "Sets Authorization. null removes a default."),
                   .section = &format_auth, .elsewhere = "authorization authentication"},
    [HTTP_FOLLOW_REDIRECTS] =
        {KEY("followRedirects", SHAPE_BOOLEAN_OR_CHOICE,
             "Follows up to 10 redirects. With get, a 301 or 302 is followed with GET."),
         .choices = redirect_modes, .elsewhere = "location redirects follow"},
};
SECTION(http, .title = "http");

static Slice read_method(const Entry *entry) {
    if (!entry->valid || slice_is(entry->text, "GET"))
        return SLICE("GET");
    Slice method = entry->text;
    if (!request_is_method(method))
        site_error(&entry->site,
                   "method \"%.*s\" must be an upper case HTTP method such as GET or POST",
                   SLICE_ARG(method));
    return interner_copy(&entry->site.source->load->interner, method);
}

static void read_bodies(const Site *site, const Entries *entries, const Context *context,
                        size_t max_file_size, RequestPlan *request) {
    static const BodyKind kinds[] = {[HTTP_FORM] = BODY_FORM,
                                     [HTTP_JSON] = BODY_JSON,
                                     [HTTP_BODY] = BODY_TEXT,
                                     [HTTP_BODY_FILE] = BODY_FILE,
                                     [HTTP_MULTIPART] = BODY_MULTIPART};
    Phrase bodies = {0};
    for (int key = HTTP_FORM; key <= HTTP_MULTIPART; key++) {
        if (!entries->at[key].valid)
            continue;
        phrase_add(&bodies, slice_of(format_http.keys[key].name));
        request->body = body_plan_read(&entries->at[key], kinds[key], context, max_file_size);
    }
    if (bodies.count > 1)
        site_error(site, "an http step sends one body; this one sets %s",
                   phrase_words(&bodies, "and", &site->source->arena));
    if (bodies.count && !entries->at[HTTP_METHOD].written && !site_is_broken(site, "method"))
        site_error(site, "a request with a body needs a method; add one, such as method: POST");
    if (entries->at[HTTP_MULTIPART].valid &&
        field_plan_has_header(request->headers, SLICE("Content-Type")))
        site_error(&entries->at[HTTP_HEADERS].site, "vero sets the Content-Type of a multipart "
                                                    "body, with its boundary; remove this header");
}

void request_plan_load(const Entry *entry, const Context *context, Step *step) {
    const Site *site = &entry->site;
    RequestPlan draft, *request = request_defaults_begin(site->source, &draft);
    Entries entries;
    section_read(site, &format_http, &entries);
    request->method = read_method(&entries.at[HTTP_METHOD]);
    plan_step_draft(step)->writes = !slice_is(request->method, "GET") &&
                                    !slice_is(request->method, "HEAD") &&
                                    !slice_is(request->method, "OPTIONS");
    request->follow_redirects =
        (RedirectMode)section_number_or(&entries.at[HTTP_FOLLOW_REDIRECTS], REDIRECTS_OFF);
    UrlForm form = URL_WHOLE;
    if (entries.at[HTTP_URL].valid)
        request->url = url_plan_read(&entries.at[HTTP_URL].site, context, request->method, &form);
    request_defaults_add(entries.at[HTTP_URL].valid ? &entries.at[HTTP_URL].site : site, form,
                         (RequestUse){request, step, context->task});
    request->headers =
        field_plan_read_headers(site, &entries.at[HTTP_HEADERS], &entries.at[HTTP_AUTH], context);
    if (entries.at[HTTP_QUERY].valid)
        request->query = field_plan_read(&entries.at[HTTP_QUERY].site, context);
    if (request->query.count)
        url_plan_check_query(&entries.at[HTTP_QUERY].site, context, request->query,
                             request->method);
    read_bodies(site, &entries, context, step->details->max_body, request);
    step->spec = request_defaults_end(site->source, request);
}
