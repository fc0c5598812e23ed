#include "import/postman/request.h"

#include "base/text.h"
#include "import/core/import_text.h"
#include "import/postman/request_body.h"
#include "value/json.h"

// A request's URL, which is a string or is given in parts.

static void write_escaping(Buffer *out, Slice text, const char *delimiters) {
    for (size_t i = 0; i < text.len; i++) {
        if (ascii_is_one_of(text.data[i], delimiters))
            buffer_format(out, "%%%02X", text.data[i]);
        else
            buffer_append_byte(out, text.data[i]);
    }
}

static void write_query(Buffer *out, Value url, Arena *arena) {
    Value pairs = entry_enabled(url, "query", arena);
    for (size_t i = 0; i < pairs.len; i++) {
        buffer_append_byte(out, i ? '&' : '?');
        write_escaping(out, entry_text(pairs.items[i], "key", arena), "&#=");
        if (value_at(pairs.items[i], "value").kind <= VALUE_NIL)
            continue;
        buffer_append_byte(out, '=');
        write_escaping(out, entry_text(pairs.items[i], "value", arena), "&#");
    }
}

// A segment such as `:id` or `:id.json` names a path variable.
static void write_segment(Buffer *out, Store *store, Value url, Slice segment) {
    Arena *arena = &store->plan->arena;
    if (segment.len < 2 || segment.data[0] != ':') {
        buffer_append(out, segment);
        return;
    }
    Slice rest = slice_skip(segment, 1), name = slice_split(&rest, '.');
    Value value = entry_lookup(url, "variable", name, arena);
    if (json_plain_text(value, arena).len)
        buffer_append(out, json_plain_text(value, arena));
    else
        buffer_format(out, slice_contains(name, SLICE("{")) ? ":%.*s" : "{{%.*s}}",
                      SLICE_ARG(name));
    buffer_append(out, slice_skip(segment, name.len + 1));
}

static void write_path(Buffer *out, Store *store, Value url, Slice path) {
    while (path.data) {
        write_segment(out, store, url, slice_split(&path, '/'));
        buffer_append_text(out, path.data ? "/" : "");
    }
}

// Postman sends the parts, and reads `raw` only where there are none.
static Slice source_of(Store *store, Value url) {
    Arena *arena = &store->plan->arena;
    Slice host = entry_joined(value_at(url, "host"), '.', arena);
    Buffer out = {0};
    if (!host.len) {
        Slice raw = url.kind == VALUE_STRING ? value_text(url) : entry_text(url, "raw", arena);
        write_path(&out, store, url, slice_split(&raw, '?'));
        buffer_format(&out, raw.data ? "?%.*s" : "%.*s", SLICE_ARG(raw));
        return slice_trim(buffer_finish(&out, arena));
    }
    Slice scheme = entry_text(url, "protocol", arena), port = entry_text(url, "port", arena);
    Slice user = entry_text(value_at(url, "auth"), "user", arena);
    Slice password = entry_text(value_at(url, "auth"), "password", arena);
    Slice path = entry_joined(value_at(url, "path"), '/', arena);
    buffer_format(&out, "%.*s%s", SLICE_ARG(scheme), scheme.len ? "://" : "");
    if (user.len || password.len)
        buffer_format(&out, "%.*s:%.*s@", SLICE_ARG(user), SLICE_ARG(password));
    buffer_format(&out, "%.*s%s%.*s", SLICE_ARG(host), port.len ? ":" : "", SLICE_ARG(port));
    if (path.len && (path.data[0] != '/' || value_at(url, "path").kind == VALUE_LIST))
        buffer_append_byte(&out, '/');
    write_path(&out, store, url, path);
    write_query(&out, url, arena);
    return slice_trim(buffer_finish(&out, arena));
}

// Whether a piece of a URL holds the start of its path or query.
static bool ends_origin(Slice piece) {
    size_t scheme = slice_find(piece, SLICE("://"));
    Slice rest = slice_skip(piece, scheme < slice_find(piece, SLICE("/")) ? scheme + 3 : 0);
    return slice_contains(rest, SLICE("/")) || slice_contains(rest, SLICE("?"));
}

// With an empty variable a URL would name something else, unless that only filters what is read.
static void require_values(Store *store, Slice url) {
    Slice rest = slice_is_among(store->step->method, "GET HEAD") ? slice_split(&url, '?') : url;
    for (Slice before, name; substitution_next(&rest, &before, &name);)
        store_require(store, name);
}

// As Postman does, beyond the spaces and the non-ASCII text that vero encodes too.
static Slice escaped(Slice url, Arena *arena) {
    Buffer out = {0};
    write_escaping(&out, slice_split(&url, '?'), "\"<>`{}");
    if (url.data) {
        buffer_append_byte(&out, '?');
        write_escaping(&out, url, "\"'<>");
    }
    return buffer_finish(&out, arena);
}

// Postman puts a value in as it is, where a plan would encode it as one component.
static Slice with_raw_values(ImportPlan *plan, Slice url) {
    Buffer out = {0};
    bool past_origin = false;
    while (url.len) {
        ImportPiece piece = import_text_next(plan, &url);
        past_origin |= ends_origin(piece.literal);
        buffer_append(&out, piece.literal);
        if (!piece.expression.len)
            break;
        Slice mark = import_text_template(plan, piece.expression);
        bool is_raw = past_origin && (slice_contains(piece.expression, SLICE("env.")) ||
                                      slice_contains(piece.expression, SLICE(".results.")));
        buffer_append(&out, is_raw ? import_text_wrap(plan, mark, "raw") : mark);
    }
    return buffer_finish(&out, &plan->arena);
}

static bool lacks_scheme(ImportPlan *plan, Slice url) {
    Slice known = import_env_expand(plan, url);
    Slice start = import_text_next(plan, &(Slice){known.data, known.len}).literal;
    return start.len && slice_find(known, SLICE("://")) > slice_find(known, SLICE("/")) - 1;
}

// As a text, with its path variables and its enabled query. Empty if there is none.
static Slice item_url(Store *store, Value url) {
    ImportPlan *plan = store->plan;
    Slice source = source_of(store, url);
    require_values(store, source);
    Slice text = with_raw_values(plan, escaped(substitution_text(store, source), &plan->arena));
    return lacks_scheme(plan, text) ? import_text_join(plan, SLICE("http://"), text) : text;
}

// Postman's kinds of authorization.

typedef struct {
    Store *store;
    Value auth;
    const char *type;
} Settings;

// Whether an item has one of its own, which may be "noauth", and so inherits none.
static bool item_auth_is_set(Value auth) {
    Value type = value_at(auth, "type");
    return type.kind == VALUE_STRING && !slice_is(value_text(type), "inherit");
}

// They are a list in 2.1, and a map in 2.0.
static Value setting(const Settings *settings, const char *name) {
    return entry_lookup(settings->auth, settings->type, slice_of(name),
                        &settings->store->plan->arena);
}

static Slice auth_source_of(const Settings *settings, const char *name, const char *otherwise) {
    Slice source = json_plain_text(setting(settings, name), &settings->store->plan->arena);
    return source.len ? source : slice_of(otherwise);
}

static Slice text_of(const Settings *settings, const char *name, const char *otherwise) {
    return substitution_text(settings->store, auth_source_of(settings, name, otherwise));
}

// An export often leaves a credential out, which then is a variable of the name `title`.
static Slice secret_of(const Settings *settings, const char *name, const char *title) {
    Store *store = settings->store;
    ImportPlan *plan = store->plan;
    Slice source = auth_source_of(settings, name, arena_format(&plan->arena, "{{%s}}", title).data);
    Slice text =
        slice_contains(source, SLICE("{{"))
            ? substitution_text(store, source)
            : import_text_template(
                  plan,
                  store_keep(store, slice_of(title), js_term_string(&plan->arena, source)).text);
    for (Slice rest = text; rest.len;) {
        Slice expression = import_text_next(plan, &rest).expression;
        for (ImportVariable *read; (read = import_env_next_read(plan, &expression));)
            import_env_hide(plan, read);
    }
    return text;
}

static void set_field(Store *store, bool in_query, Field field) {
    ImportFields *fields = in_query ? &store->step->query : &store->step->headers;
    import_plan_remove_header(fields, field.name);
    IMPORT_PUSH(store->plan, fields, field);
}

static void set_auth(Store *store, ImportAuth auth) {
    import_plan_remove_header(&store->step->headers, SLICE("Authorization"));
    store->step->auth = auth;
}

static void read_bearer(const Settings *settings) {
    set_auth(settings->store,
             (ImportAuth){IMPORT_AUTH_BEARER, .secret = secret_of(settings, "token", "token")});
}

static void read_basic(const Settings *settings) {
    const bool is_digest = strcmp(settings->type, "digest") == 0;
    bool has_password = is_digest || auth_source_of(settings, "password", "").len;
    // Some services take a key as the user, with no password.
    Slice user = has_password ? text_of(settings, "username", "")
                              : secret_of(settings, "username", "apiKey");
    Slice password = has_password ? secret_of(settings, "password", "password") : SLICE("");
    set_auth(settings->store,
             (ImportAuth){IMPORT_AUTH_BASIC, user, .secret = password, .is_digest = is_digest});
}

static void read_api_key(const Settings *settings) {
    Slice name;
    if (substitution_literal(settings->store, auth_source_of(settings, "key", "{{apiKeyName}}"),
                             "API key", &name))
        set_field(settings->store, slice_is(auth_source_of(settings, "in", ""), "query"),
                  (Field){name, secret_of(settings, "value", "apiKey")});
}

static void read_oauth2(const Settings *settings) {
    Store *store = settings->store;
    Slice token = secret_of(settings, "accessToken", "accessToken");
    Slice prefix = slice_trim(
        text_of(settings, "headerPrefix", setting(settings, "headerPrefix").kind ? "" : "Bearer"));
    if (slice_is(auth_source_of(settings, "addTokenTo", ""), "queryParams"))
        set_field(store, true, (Field){SLICE("access_token"), token});
    else if (slice_is(prefix, "Bearer"))
        set_auth(store, (ImportAuth){IMPORT_AUTH_BEARER, .secret = token});
    else
        set_field(store, false,
                  (Field){SLICE("Authorization"),
                          slice_trim(arena_format(&store->plan->arena, "%.*s %.*s",
                                                  SLICE_ARG(prefix), SLICE_ARG(token)))});
}

static void read_aws(const Settings *settings) {
    Store *store = settings->store;
    ImportAuth auth = {.kind = IMPORT_AUTH_AWS};
    auth.user = secret_of(settings, "accessKey", "awsAccessKey");
    auth.secret = secret_of(settings, "secretKey", "awsSecretKey");
    auth.region = text_of(settings, "region", "us-east-1");
    auth.service = text_of(settings, "service", "execute-api");
    if (auth_source_of(settings, "sessionToken", "").len)
        auth.token = secret_of(settings, "sessionToken", "awsSessionToken");
    if (value_equal(setting(settings, "addAuthDataToQuery"), value_boolean(true)))
        import_plan_todo(store->plan, &store->step->notes,
                         "Postman puts the AWS signature in the query, and vero in a header");
    set_auth(store, auth);
}

// Into the step at hand, whose headers are set.
static void item_auth(Store *store, Value auth) {
    static const struct {
        const char *type;
        void (*read)(const Settings *settings);
    } kinds[] = {{"bearer", read_bearer},  {"basic", read_basic},   {"digest", read_basic},
                 {"apikey", read_api_key}, {"oauth2", read_oauth2}, {"awsv4", read_aws}};
    Slice type = entry_text(auth, "type", &store->plan->arena);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (slice_is(type, kinds[i].type)) {
            kinds[i].read(&(Settings){store, auth, kinds[i].type});
            return;
        }
    }
    if (type.len && !slice_is(type, "noauth"))
        import_plan_loss(store->plan, store->step,
                         "vero has no %.*s auth, so this request is sent without it",
                         SLICE_ARG(type));
}

// What a request sends.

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
    if (!import_plan_header(&step->headers, "Accept").data &&
        !entry_is(inherited_setting(level, "disabledSystemHeaders"), "accept", true))
        IMPORT_PUSH(store->plan, &step->headers, (Field){SLICE("Accept"), SLICE("*/*")});
    read_body(store, level, request);
    item_auth(store, inherited_auth(level));
    step->redirects = redirect_mode(store, level);
    store->task->has_cookies = !setting_is(level, "disableCookies", true);
    note_settings(store, level);
}
