#include "import/postman/item_auth.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "import/postman/entry.h"
#include "import/postman/substitution.h"
#include "value/json.h"

typedef struct {
    Store *store;
    Value auth;
    const char *type;
} Settings;

bool item_auth_is_set(Value auth) {
    Value type = value_at(auth, "type");
    return type.kind == VALUE_STRING && !slice_is(value_text(type), "inherit");
}

// They are a list in 2.1, and a map in 2.0.
static Value setting(const Settings *settings, const char *name) {
    return entry_lookup(settings->auth, settings->type, slice_of(name),
                        &settings->store->plan->arena);
}

static Slice source_of(const Settings *settings, const char *name, const char *otherwise) {
    Slice source = json_plain_text(setting(settings, name), &settings->store->plan->arena);
    return source.len ? source : slice_of(otherwise);
}

static Slice text_of(const Settings *settings, const char *name, const char *otherwise) {
    return substitution_text(settings->store, source_of(settings, name, otherwise));
}

// An export often leaves a credential out, which then is a variable of the name `title`.
static Slice secret_of(const Settings *settings, const char *name, const char *title) {
    Store *store = settings->store;
    ImportPlan *plan = store->plan;
    Slice source = source_of(settings, name, arena_format(&plan->arena, "{{%s}}", title).data);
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
    bool has_password = source_of(settings, "password", "").len;
    // Some services take a key as the user, with no password.
    Slice user = has_password ? text_of(settings, "username", "")
                              : secret_of(settings, "username", "apiKey");
    Slice password = has_password ? secret_of(settings, "password", "password") : SLICE("");
    set_auth(settings->store, (ImportAuth){IMPORT_AUTH_BASIC, user, .secret = password});
}

static void read_api_key(const Settings *settings) {
    Slice name;
    if (substitution_literal(settings->store, source_of(settings, "key", "{{apiKeyName}}"),
                             "API key", &name))
        set_field(settings->store, slice_is(source_of(settings, "in", ""), "query"),
                  (Field){name, secret_of(settings, "value", "apiKey")});
}

static void read_oauth2(const Settings *settings) {
    Store *store = settings->store;
    Slice token = secret_of(settings, "accessToken", "accessToken");
    Slice prefix = slice_trim(
        text_of(settings, "headerPrefix", setting(settings, "headerPrefix").kind ? "" : "Bearer"));
    if (slice_is(source_of(settings, "addTokenTo", ""), "queryParams"))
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
    if (source_of(settings, "sessionToken", "").len)
        auth.token = secret_of(settings, "sessionToken", "awsSessionToken");
    if (value_equal(setting(settings, "addAuthDataToQuery"), value_boolean(true)))
        import_plan_todo(store->plan, &store->step->notes,
                         "Postman puts the AWS signature in the query, and vero in a header");
    set_auth(store, auth);
}

void item_auth(Store *store, Value auth) {
    static const struct {
        const char *type;
        void (*read)(const Settings *settings);
    } kinds[] = {{"bearer", read_bearer},
                 {"basic", read_basic},
                 {"apikey", read_api_key},
                 {"oauth2", read_oauth2},
                 {"awsv4", read_aws}};
    Slice type = entry_text(auth, "type", &store->plan->arena);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (slice_is(type, kinds[i].type)) {
            kinds[i].read(&(Settings){store, auth, kinds[i].type});
            return;
        }
    }
    if (type.len && !slice_is(type, "noauth"))
        import_plan_todo(store->plan, &store->step->notes,
                         "vero has no %.*s auth, so this request is sent without it",
                         SLICE_ARG(type));
}
