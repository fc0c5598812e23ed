#include "import/postman/item.h"

#include "base/text.h"
#include "import/import_text.h"
#include "import/postman/entry.h"
#include "import/postman/item_auth.h"
#include "import/postman/item_body.h"
#include "import/postman/item_url.h"
#include "import/postman/substitution.h"

Value item_url_of(Value item) {
    Value request = value_at(item, "request");
    return request.kind == VALUE_STRING ? request : value_at(request, "url");
}

static Value inherited_setting(const Level *level, const char *name) {
    Value value = {0};
    for (; level && !value.kind; level = level->outer)
        value = value_at(value_at(level->item, "protocolProfileBehavior"), name);
    return value;
}

static bool setting_is(const Level *level, const char *name, bool truth) {
    return value_equal(inherited_setting(level, name), value_boolean(truth));
}

static Value inherited_auth(const Level *level) {
    Value auth = value_at(value_at(level->item, "request"), "auth");
    for (; level && !item_auth_is_set(auth); level = level->outer)
        auth = value_at(level->item, "auth");
    return item_auth_is_set(auth) ? auth : (Value){0};
}

static void note_settings(Store *store, const Level *level) {
    static const char *const switches[] = {"followAuthorizationHeader", "disableUrlEncoding"};
    ImportPlan *plan = store->plan;
    ImportNotes *notes = &store->step->notes;
    Value request = value_at(level->item, "request");
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (setting_is(level, switches[i], true))
            import_plan_todo(plan, notes, "the setting %s is not translated", switches[i]);
    if (inherited_setting(level, "maxRedirects").kind)
        import_plan_todo(plan, notes, "the setting maxRedirects is not translated");
    if (setting_is(level, "strictSSL", false))
        import_plan_todo(plan, notes, "Postman does not verify this server; see --ca-cert");
    if (value_at(request, "certificate").kind == VALUE_OBJECT)
        import_plan_todo(plan, notes, "this request has a certificate; see --client-cert");
    if (value_at(request, "proxy").kind == VALUE_OBJECT)
        import_plan_todo(plan, notes, "this request has a proxy; set https_proxy");
}

// Some converters write it under `protocol`, where Postman does not look.
static Slice stated_method(Store *store, Value request) {
    Arena *arena = &store->plan->arena;
    Slice method = entry_text(request, "method", arena);
    Slice misplaced = entry_text(value_at(request, "protocol"), "method", arena);
    if (!method.len && misplaced.len && !slice_is(misplaced, "GET"))
        import_plan_comment(store->plan, &store->step->notes,
                            SLICE("The method is from protocol.method; Postman would send a GET."));
    return method.len ? method : misplaced;
}

static Slice read_method(Store *store, Value request) {
    Arena *arena = &store->plan->arena;
    Slice method;
    if (!substitution_literal(store, stated_method(store, request), "method", &method) ||
        !method.len)
        return SLICE("GET");
    return text_upper(method, arena);
}

// In this form a line that starts with // is disabled.
static void read_header_lines(Store *store, Slice lines) {
    while (lines.len) {
        Slice value = slice_split(&lines, '\n'), name = slice_trim(slice_split(&value, ':'));
        Member entry[] = {{SLICE("key"), value_string(name)},
                          {SLICE("value"), value_string(slice_trim(value))}};
        if (!slice_starts_with(name, SLICE("//")))
            substitution_add_field(store, value_object(&store->plan->arena, entry, 2),
                                   &store->step->headers);
    }
}

static void read_headers(Store *store, Value request) {
    Value entries = entry_enabled(request, "header", &store->plan->arena);
    for (size_t i = 0; i < entries.len; i++)
        substitution_add_field(store, entries.items[i], &store->step->headers);
    if (value_at(request, "header").kind == VALUE_STRING)
        read_header_lines(store, value_text(value_at(request, "header")));
}

// The first `env` value that stands before a path becomes the plan's baseUrl.
static Slice under_base_url(ImportPlan *plan, Slice url) {
    Slice path = url;
    ImportPiece start = import_text_next(plan, &path);
    if (start.literal.len || !slice_starts_with(start.expression, SLICE("env.")) ||
        !slice_starts_with(path, SLICE("/")))
        return url;
    Slice base = slice_take(url, url.len - path.len);
    if (!plan->base_url.len)
        plan->base_url = base;
    return slice_equal(base, plan->base_url) ? path : url;
}

static void read_body(Store *store, const Level *level, Value request) {
    ImportStep *step = store->step;
    Value body = value_at(request, "body");
    if (!slice_is_among(step->method, "GET HEAD COPY PURGE UNLOCK") ||
        setting_is(level, "disableBodyPruning", true))
        item_body(store, body);
    else if (entry_text(body, "raw", &store->plan->arena).len ||
             entry_enabled(body, "urlencoded", &store->plan->arena).len ||
             entry_enabled(body, "formdata", &store->plan->arena).len)
        import_plan_comment(store->plan, &step->notes,
                            SLICE("Its body is left out, as Postman does with this method."));
}

// A GET, a HEAD and a POST go on alike in both modes, and get the plainer one.
static RedirectMode redirect_mode(Store *store, const Level *level) {
    ImportStep *step = store->step;
    bool keeps_method = setting_is(level, "followOriginalHttpMethod", true);
    if (setting_is(level, "followRedirects", false))
        return REDIRECTS_OFF;
    if (keeps_method && slice_is(step->method, "POST"))
        import_plan_todo(
            store->plan, &step->notes,
            "followOriginalHttpMethod is set, but vero follows a POST's 301, 302 or 303 with GET");
    return keeps_method || slice_is_among(step->method, "GET HEAD POST") ? REDIRECTS_ON
                                                                         : REDIRECTS_WITH_GET;
}

void item_read(Store *store, const Level *level) {
    ImportStep *step = store->step;
    Value request = value_at(level->item, "request");
    step->method = read_method(store, request);
    step->url = under_base_url(store->plan, item_url(store, item_url_of(level->item)));
    read_headers(store, request);
    read_body(store, level, request);
    item_auth(store, inherited_auth(level));
    step->redirects = redirect_mode(store, level);
    store->task->has_cookies = !setting_is(level, "disableCookies", true);
    note_settings(store, level);
}
