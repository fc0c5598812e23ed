#include "plan/auth_plan.h"

#include "plan/compile.h"
#include "plan/secrecy.h"
#include "secrets/scrubber.h"

static bool is_secret(AuthKind kind, size_t part) {
    return kind == AUTH_BASIC ? part == AUTH_PASSWORD : part != AUTH_REGION && part != AUTH_SERVICE;
}

static void read_part(const Site *site, const Context *context, AuthPlan *auth, size_t part) {
    Load *load = site->source->load;
    size_t uses = load->variables.uses.count;
    const Template *template = auth->parts[part] = compile_template(site, context);
    Slice text = {0};
    Error error = {0};
    bool is_literal = template && template_is_literal(template, &text);
    if (is_literal && !auth_check_part(auth->kind, part, text, &site->source->arena, &error))
        site_error(site, "%.*s", SLICE_ARG(error.message));
    if (!is_secret(auth->kind, part))
        return;
    if (is_literal)
        secrecy_add_value(load, SLICE(""), value_string(text), SECRET_MIN_INFERRED_SIZE);
    variables_append_uses(&load->variables, variables_uses_since(&load->variables, uses),
                          &load->credential_uses);
}

static const AuthPlan *read_scheme(const Site *site, size_t key, const Context *context) {
    static const AuthKind kinds[] = {[SCHEME_BEARER] = AUTH_BEARER,
                                     [SCHEME_BASIC] = AUTH_BASIC,
                                     [SCHEME_AWS_SIGV4] = AUTH_AWS_SIGV4};
    AuthPlan *auth = ARENA_NEW(site->source->load->arena, AuthPlan);
    auth->kind = kinds[key];
    const Section *section = format_auth.keys[key].section;
    if (!section) {
        read_part(site, context, auth, AUTH_TOKEN);
        return auth;
    }
    Entries entries;
    section_read(site, section, &entries);
    for (size_t part = 0; part < section->key_count; part++) {
        if (entries.at[part].valid)
            read_part(&entries.at[part].site, context, auth, part);
    }
    return auth;
}

static bool names_header(const Entry *headers, Slice name) {
    for (size_t i = 0; headers->valid && i < headers->site.node->len; i++) {
        const YamlNode *key = &headers->site.node->pairs[i].key;
        if (key->kind == NODE_SCALAR && slice_equal_caseless(yaml_node_text(key), name))
            return true;
    }
    return false;
}

bool auth_plan_read(const Site *site, const Entry *headers, const Context *context,
                    FieldPlan *header) {
    *header = (FieldPlan){.name = SLICE("Authorization")};
    if (site->node->kind != NODE_MAP) // null, which leaves the header to `headers` if they set it
        return !names_header(headers, header->name);
    Entries entries;
    section_read(site, &format_auth, &entries);
    size_t schemes = 0;
    for (size_t key = SCHEME_BEARER; key <= SCHEME_AWS_SIGV4; key++) {
        schemes += entries.at[key].written;
        if (entries.at[key].valid)
            header->auth = read_scheme(&entries.at[key].site, key, context);
    }
    if (schemes > 1 || site->node->len == 0)
        return site_error(site, "auth takes exactly one of bearer, basic and awsSigV4");
    if (names_header(headers, header->name))
        return site_error(site,
                          "auth sets the header Authorization, and so does headers; keep one");
    return header->auth != NULL;
}
