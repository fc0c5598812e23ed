#include "import/import_auth.h"

#include "base/encoding.h"
#include "base/text.h"
#include "import/import_env.h"
#include "import/import_text.h"
#include "kinds/http/auth.h"
#include "kinds/http/url.h"

ImportAuth import_auth_basic(Slice pair) {
    Slice user = slice_split(&pair, ':');
    return (ImportAuth){.kind = IMPORT_AUTH_BASIC, .user = user, .secret = pair};
}

Slice import_auth_from_url(ImportPlan *plan, Slice url, const ImportFields *headers,
                           ImportAuth *auth) {
    Url parts;
    if (!url_split(url, &parts) || !parts.userinfo.data)
        return url;
    if (parts.userinfo.len && auth->kind <= IMPORT_AUTH_NONE &&
        !import_plan_header(headers, "Authorization").data) {
        Buffer pair = {0};
        encoding_read_percent(&pair, parts.userinfo, SPACE_AS_PERCENT);
        *auth = import_auth_basic(buffer_finish(&pair, &plan->arena));
    }
    return url_join(&parts, &plan->arena);
}

static bool is_valid(ImportPlan *plan, AuthKind kind, size_t part, Slice text) {
    return auth_check_part(kind, part, text.len ? text : SLICE(""), &plan->arena, &(Error){0});
}

static bool can_load(ImportPlan *plan, const ImportAuth *auth) {
    if (auth->kind == IMPORT_AUTH_BASIC)
        return is_valid(plan, AUTH_BASIC, AUTH_USER, auth->user) &&
               is_valid(plan, AUTH_BASIC, AUTH_PASSWORD, auth->secret);
    return auth->kind != IMPORT_AUTH_AWS ||
           (is_valid(plan, AUTH_AWS_SIGV4, AUTH_REGION, auth->region) &&
            is_valid(plan, AUTH_AWS_SIGV4, AUTH_SERVICE, auth->service));
}

static ImportAuth read_basic(ImportPlan *plan, Slice token) {
    Buffer bytes = {0}, again = {0};
    bool is_read = import_text_is_literal(plan, token) && encoding_read_base64(&bytes, token);
    Slice pair = buffer_finish(&bytes, &plan->arena);
    encoding_write_base64(&again, pair);
    ImportAuth auth = import_auth_basic(pair);
    is_read = is_read && slice_equal(buffer_slice(&again), token) && auth.secret.data &&
              text_is_utf8(pair) && can_load(plan, &auth);
    buffer_free(&again);
    return is_read ? auth : (ImportAuth){0};
}

static ImportAuth read_header(ImportPlan *plan, Slice value) {
    Slice scheme = slice_split(&value, ' ');
    if (!value.len || value.data[0] == ' ')
        return (ImportAuth){0};
    if (slice_is(scheme, "Bearer"))
        return (ImportAuth){.kind = IMPORT_AUTH_BEARER, .secret = value};
    return slice_is(scheme, "Basic") ? read_basic(plan, value) : (ImportAuth){0};
}

static void ask_for(ImportPlan *plan, Slice *part, const char *name) {
    if (!slice_trim(*part).len)
        *part = import_env_external(plan, slice_of(name))->text;
}

void import_auth_settle(ImportPlan *plan, ImportFields *headers, ImportAuth *auth,
                        ImportNotes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++)
        count += slice_is_caseless(headers->items[i].name, "Authorization");
    if (count) {
        Slice value = import_plan_header(headers, "Authorization");
        *auth = count == 1 && value.len ? read_header(plan, value) : (ImportAuth){0};
    }
    if (count && auth->kind != IMPORT_AUTH_UNSET)
        import_plan_remove_header(headers, SLICE("Authorization"));
    if (!can_load(plan, auth)) {
        import_plan_todo(plan, notes, "add auth: %s",
                         auth->kind == IMPORT_AUTH_AWS
                             ? "its AWS signature lacks a valid region or service"
                             : "its Basic user has a colon, or it holds a line break");
        *auth = (ImportAuth){.kind = IMPORT_AUTH_NONE};
    } else if (auth->kind == IMPORT_AUTH_BEARER) {
        ask_for(plan, &auth->secret, "BEARER_TOKEN");
    } else if (auth->kind == IMPORT_AUTH_AWS) {
        ask_for(plan, &auth->user, "AWS_ACCESS_KEY_ID");
        ask_for(plan, &auth->secret, "AWS_SECRET_ACCESS_KEY");
    }
}
