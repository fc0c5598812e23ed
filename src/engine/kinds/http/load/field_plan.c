#include "kinds/http/load/field_plan.h"

#include "kinds/http/request.h"
#include "plan/format/yaml_trap.h"
#include "plan/load/compile.h"
#include "plan/load/secrecy.h"
#include "secrets/scrubber.h"
#include "secrets/secret_name.h"

static bool is_nil(const Site *site) {
    return site->node->kind == NODE_SCALAR && yaml_node_type(site->node) == VALUE_NIL &&
           !yaml_trap_in_value(site->node, site_file(site)->text);
}

static void read_values(const Site *site, Slice name, const Context *context, FieldPlanList *list) {
    for (size_t i = 0; i < site_count(site); i++) {
        Site item = site_at(site, i);
        const Template *value = NULL;
        if (is_nil(&item))
            site_error(
                &item,
                "has no value; write \"\" to send it empty, or \"null\" in quotes for that word");
        else
            value = compile_template(&item, context);
        if (value)
            VECTOR_PUSH(list, (FieldPlan){.name = name, .value = value});
    }
}

FieldPlans field_plan_finish(FieldPlanList *list, Arena *arena) {
    FieldPlans fields = {ARENA_COPY_ARRAY(arena, list->items, list->count), list->count};
    VECTOR_FREE(list);
    return fields;
}

FieldPlans field_plan_read(const Site *map, const Context *context) {
    Interner *interner = &map->source->load->interner;
    FieldPlanList list = {0};
    for (size_t i = 0; i < map->node->len; i++) {
        Slice name = {0};
        Site site = site_of_pair(map, &map->node->pairs[i]);
        if (site_key(map, &map->node->pairs[i], &name))
            read_values(&site, interner_copy(interner, name), context, &list);
    }
    const FieldPlans fields = {INTERN_ARRAY(interner, list.items, list.count), list.count};
    VECTOR_FREE(&list);
    return fields;
}

static bool check_header(const Site *site, Slice name, Slice value) {
    Error error = {0};
    return request_check_header(name, value, &site->source->arena, &error) ||
           site_error(site, "%.*s", SLICE_ARG(error.message));
}

static void check_literal_values(const Site *site, const FieldPlan *fields, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Field header = {.name = fields[i].name};
        if (template_is_literal(fields[i].value, &header.value) &&
            check_header(site, header.name, header.value))
            secrecy_add_header(site->source->load, header);
    }
}

void field_plan_read_header(const Site *map, const YamlPair *pair, const Context *context,
                            FieldPlanList *headers) {
    Load *load = map->source->load;
    Site site = site_of_pair(map, pair);
    Slice name = {0};
    if (!site_key(map, pair, &name) || !site_expect(&site, site.node->kind, "a value") ||
        !check_header(&site, name, SLICE("")))
        return;
    name = interner_copy(&load->interner, name);
    if (is_nil(&site) && site.node->len) {
        VECTOR_PUSH(headers, (FieldPlan){.name = name});
        return;
    }
    if (is_nil(&site)) {
        site_error(&site, "has no value; write \"\" to send it empty, or null to remove a default");
        return;
    }
    size_t first = headers->count, uses = load->variables.uses.count;
    read_values(&site, name, context, headers);
    if (headers->count > first)
        check_literal_values(&site, headers->items + first, headers->count - first);
    if (secret_name_is(name))
        variables_append_uses(&load->variables, variables_uses_since(&load->variables, uses),
                              &load->credential_uses);
}

static int compare_names(const void *a, const void *b) {
    int order = slice_compare_caseless(*(const Slice *)a, *(const Slice *)b);
    return order ? order : slice_compare(*(const Slice *)a, *(const Slice *)b);
}

void field_plan_check_header_names(const Site *map) {
    if (map->node->len < 2)
        return;
    Slice *names = MEMORY_ARRAY(Slice, map->node->len);
    size_t count = 0;
    for (size_t i = 0; i < map->node->len; i++) {
        if (map->node->pairs[i].key.kind == NODE_SCALAR)
            names[count++] = yaml_node_text(&map->node->pairs[i].key);
    }
    qsort(names, count, sizeof *names, compare_names);
    for (size_t i = 1; i < count; i++) {
        if (slice_equal_caseless(names[i - 1], names[i]))
            site_error(map,
                       "%.*s and %.*s are the same header; write it once, with a list of values to "
                       "repeat it",
                       SLICE_ARG(names[i - 1]), SLICE_ARG(names[i]));
    }
    free(names);
}

bool field_plan_has_header(FieldPlans headers, Slice name) {
    for (size_t i = 0; i < headers.count; i++) {
        if (slice_equal_caseless(headers.items[i].name, name))
            return true;
    }
    return false;
}

// The keys of basic, digest and awsSigV4 are indexed as the parts of an Auth.
enum { SCHEME_BEARER, SCHEME_BASIC, SCHEME_DIGEST, SCHEME_AWS_SIGV4 };

static const FormatKey basic_keys[] = {
    [AUTH_USER] = {KEY("user", SHAPE_TEMPLATE, "The user's name. In basic it has no colon."),
                   .required = true, .elsewhere = "username"},
    [AUTH_PASSWORD] = {KEY("password", SHAPE_TEMPLATE, "The password, which may be \"\"."),
                       .required = true, .elsewhere = "pass"},
};
SECTION(basic, .title = "auth.basic");

static const Section format_digest = {"auth.digest", basic_keys, .key_count = COUNT_OF(basic_keys)};

static const FormatKey aws_sigv4_keys[] = {
    [AUTH_ACCESS_KEY] = {KEY("accessKey", SHAPE_TEMPLATE, "The access key's id."), .required = true,
                         .elsewhere = "accessKeyId"},
    [AUTH_SECRET_KEY] = {KEY("secretKey", SHAPE_TEMPLATE, "The secret access key."),
                         .required = true, .elsewhere = "secretAccessKey"},
    [AUTH_SESSION_TOKEN] = {KEY("sessionToken", SHAPE_TEMPLATE,
                                "The token of temporary credentials.")},
    [AUTH_REGION] = {KEY("region", SHAPE_TEMPLATE, "Such as eu-west-1."), .required = true},
    [AUTH_SERVICE] = {KEY("service", SHAPE_TEMPLATE, "Such as execute-api or s3."),
                      .required = true},
};
SECTION(aws_sigv4, .title = "auth.awsSigV4");

static const FormatKey auth_keys[] = {
    [SCHEME_BEARER] = {KEY("bearer", SHAPE_TEMPLATE, "A token, without the word Bearer."),
                       .elsewhere = "token"},
    [SCHEME_BASIC] = {KEY("basic", SHAPE_SECTION, "A user and a password."),
                      .section = &format_basic},
    [SCHEME_DIGEST] = {KEY("digest", SHAPE_SECTION,
                           "A user and a password, to answer a challenge with."),
                       .section = &format_digest},
    [SCHEME_AWS_SIGV4] = {KEY("awsSigV4", SHAPE_SECTION, "Signs with AWS Signature Version 4."),
                          .section = &format_aws_sigv4, .elsewhere = "aws awsv4 sigv4"},
};
SECTION(auth, .title = "auth");

static bool is_secret(AuthKind kind, size_t part) {
    return kind == AUTH_BASIC || kind == AUTH_DIGEST ? part == AUTH_PASSWORD
                                                     : part != AUTH_REGION && part != AUTH_SERVICE;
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
                                     [SCHEME_DIGEST] = AUTH_DIGEST,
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
        return site_error(site, "auth takes exactly one of bearer, basic, digest and awsSigV4");
    if (names_header(headers, header->name))
        return site_error(site,
                          "auth sets the header Authorization, and so does headers; keep one");
    return header->auth != NULL;
}

FieldPlans field_plan_read_headers(const Site *site, const Entry *map, const Entry *auth,
                                   const Context *context) {
    FieldPlanList headers = {0};
    if (map->valid)
        field_plan_check_header_names(&map->site);
    for (size_t i = 0; map->valid && i < map->site.node->len; i++)
        field_plan_read_header(&map->site, &map->site.node->pairs[i], context, &headers);
    FieldPlan authorization;
    if (auth->valid && auth_plan_read(&auth->site, map, context, &authorization))
        VECTOR_PUSH(&headers, authorization);
    return field_plan_finish(&headers, &site->source->arena);
}
