#include "import/openapi/security.h"

typedef enum { SCHEME_OTHER, SCHEME_API_KEY, SCHEME_BASIC, SCHEME_BEARER } SchemeKind;

static OpenApiPart scheme_named(const Draft *draft, Slice name) {
    OpenApiPart components = openapi_part_field(draft->document.root, SLICE("components"));
    return openapi_part_field(openapi_part_field(components, SLICE("securitySchemes")), name);
}

static SchemeKind kind_of(OpenApiPart scheme) {
    Slice type = draft_text(scheme, "type"), http = draft_text(scheme, "scheme");
    if (slice_is(type, "apiKey") && draft_text(scheme, "name").len)
        return SCHEME_API_KEY;
    if (slice_is(type, "oauth2") || slice_is(type, "openIdConnect") ||
        slice_is_caseless(http, "bearer"))
        return SCHEME_BEARER;
    return slice_is_caseless(http, "basic") ? SCHEME_BASIC : SCHEME_OTHER;
}

static Slice secret(Draft *draft, Slice scheme, const char *part) {
    bool says_so = strcasestr(arena_copy(&draft->plan->arena, scheme).data, part);
    Slice name =
        arena_format(&draft->plan->arena, "%.*s %s", SLICE_ARG(scheme), says_so ? "" : part);
    return draft_variable(draft, name, (Value){0});
}

static void add_scheme(Draft *draft, Slice name, OpenApiPart scheme) {
    ImportAuth *auth = &draft->step->auth;
    SchemeKind kind = kind_of(scheme);
    if (kind == SCHEME_API_KEY) {
        Field field = {draft_text(scheme, "name"), secret(draft, name, "key")};
        Slice location = draft_text(scheme, "in");
        if (!slice_is(location, "cookie"))
            import_plan_remove_header(slice_is(location, "header") ? &draft->step->headers
                                                                   : &draft->step->query,
                                      field.name);
        draft_add_field(draft, location, field);
    } else if (kind == SCHEME_OTHER || auth->kind) {
        import_plan_todo(draft->plan, &draft->step->notes,
                         "add the credentials of the security scheme %.*s", SLICE_ARG(name));
    } else if (kind == SCHEME_BASIC) {
        *auth = (ImportAuth){IMPORT_AUTH_BASIC, .user = secret(draft, name, "user")};
        auth->secret = secret(draft, name, "password");
    } else {
        *auth = (ImportAuth){IMPORT_AUTH_BEARER, .secret = secret(draft, name, "token")};
    }
}

static bool can_meet(Draft *draft, Value requirement) {
    bool can = requirement.kind == VALUE_OBJECT && requirement.len;
    for (size_t i = 0; can && i < requirement.len; i++) {
        OpenApiPart scheme = scheme_named(draft, requirement.members[i].key);
        can = draft_resolve(draft, &scheme) && kind_of(scheme) != SCHEME_OTHER;
    }
    return can;
}

bool security_add(Draft *draft, OpenApiPart operation) {
    Value choices = openapi_part_field(operation, SLICE("security")).value;
    if (choices.kind != VALUE_LIST)
        choices = openapi_part_field(draft->document.root, SLICE("security")).value;
    if (choices.kind != VALUE_LIST || !choices.len)
        return true;
    size_t first = 0;
    while (first < choices.len && !can_meet(draft, choices.items[first]))
        first++;
    Value chosen = choices.items[first % choices.len];
    for (size_t i = 0; chosen.kind == VALUE_OBJECT && i < chosen.len; i++) {
        OpenApiPart scheme = scheme_named(draft, chosen.members[i].key);
        if (!draft_resolve(draft, &scheme))
            return false;
        add_scheme(draft, chosen.members[i].key, scheme);
    }
    return true;
}
