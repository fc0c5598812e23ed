#include "plan/default_set.h"

#include "base/text.h"
#include "kinds/http/url.h"
#include "plan/auth_plan.h"
#include "plan/env.h"
#include "plan/field_plan.h"
#include "plan/request_plan.h"
#include "secrets/credential.h"

typedef VECTOR(DefaultHeader) HeaderList;

static const Context context = {.stage = STAGE_DEFAULTS};

// Its ranges are open until close_header.
static DefaultHeader open_header(const Load *load) {
    return (DefaultHeader){.reads.start = load->variables.uses.count,
                           .credentials.start = load->credential_uses.count};
}

static void close_header(const Load *load, DefaultHeader header, HeaderList *headers) {
    header.reads.end = load->variables.uses.count;
    header.credentials.end = load->credential_uses.count;
    if (header.values.count)
        VECTOR_PUSH(headers, header);
}

static void read_headers(const Site *map, HeaderList *headers) {
    Source *source = map->source;
    field_plan_check_header_names(map);
    for (size_t i = 0; i < map->node->len; i++) {
        DefaultHeader header = open_header(source->load);
        FieldPlanList values = {0};
        field_plan_read_header(map, &map->node->pairs[i], &context, &values);
        header.values = field_plan_finish(&values, &source->arena);
        close_header(source->load, header, headers);
    }
}

static void read_auth(const Site *site, const Entry *written_headers, HeaderList *headers) {
    Source *source = site->source;
    DefaultHeader header = open_header(source->load);
    FieldPlan *field = ARENA_NEW(&source->arena, FieldPlan);
    header.values = (FieldPlans){field, auth_plan_read(site, written_headers, &context, field)};
    close_header(source->load, header, headers);
}

static void keep_headers(DefaultSet *set, HeaderList *headers, Arena *arena) {
    set->headers = ARENA_COPY_ARRAY(arena, headers->items, headers->count);
    set->header_count = headers->count;
    VECTOR_FREE(headers);
}

// A path would seem to narrow the origin, and would not. One that an env value brings is let be.
static bool names_a_path(const Template *url) {
    Slice text = {0};
    Url parts;
    return template_is_literal(url, &text) && url_split(text, &parts) && parts.path.len > 1;
}

static void read_origins(const Site *list, DefaultSet *set) {
    const Variables *variables = &list->source->load->variables;
    DefaultOrigin *origins = ARENA_ARRAY(&list->source->arena, DefaultOrigin, site_count(list));
    for (size_t i = 0; i < site_count(list); i++) {
        Site item = site_at(list, i);
        size_t uses = variables->uses.count;
        origins[i].url = request_plan_read_base(&item, &context);
        origins[i].reads = variables_uses_since(variables, uses);
        if (origins[i].url && names_a_path(origins[i].url))
            site_error(&item, "an origin is a scheme, a host and a port; remove the path");
    }
    set->origins = origins;
    set->origin_count = site_count(list);
}

static void read_own(const Site *map, DefaultSet *set) {
    const Variables *variables = &map->source->load->variables;
    Entries entries;
    section_read(map, &format_defaults, &entries);
    set->timeout = section_number_or(&entries.at[DEFAULTS_TIMEOUT], 0);
    set->has_base_url = entries.at[DEFAULTS_BASE_URL].valid;
    size_t uses = variables->uses.count;
    if (set->has_base_url)
        set->base_url = request_plan_read_base(&entries.at[DEFAULTS_BASE_URL].site, &context);
    set->base_url_reads = variables_uses_since(variables, uses);
    if (entries.at[DEFAULTS_ORIGINS].valid)
        read_origins(&entries.at[DEFAULTS_ORIGINS].site, set);
    HeaderList headers = {0};
    if (entries.at[DEFAULTS_HEADERS].valid)
        read_headers(&entries.at[DEFAULTS_HEADERS].site, &headers);
    if (entries.at[DEFAULTS_AUTH].valid)
        read_auth(&entries.at[DEFAULTS_AUTH].site, &entries.at[DEFAULTS_HEADERS], &headers);
    keep_headers(set, &headers, &map->source->arena);
}

// An inherited default reads the env of the plan that it serves, so its uses are made anew.
static UseRange adopt_uses(const Site *root, Uses *uses, UseRange range) {
    size_t start = uses->count;
    for (size_t i = range.start; i < range.end; i++) {
        Use use = uses->items[i];
        if (use.variable->kind == VARIABLE_ENV)
            use.variable = env_find(root, use.variable->name);
        if (use.variable)
            VECTOR_PUSH(uses, use);
    }
    return (UseRange){start, uses->count};
}

static void inherit_origins(const Site *root, const DefaultSet *from, DefaultSet *set) {
    Source *source = root->source;
    DefaultOrigin *origins = ARENA_COPY_ARRAY(&source->arena, from->origins, from->origin_count);
    for (size_t i = 0; i < from->origin_count; i++)
        origins[i].reads = adopt_uses(root, &source->load->variables.uses, origins[i].reads);
    set->origins = origins;
    set->origin_count = from->origin_count;
}

static void inherit_settings(const Site *root, const DefaultSet *from, DefaultSet *set) {
    if (set->timeout == 0)
        set->timeout = from->timeout;
    if (!set->origins && from->origins)
        inherit_origins(root, from, set);
    if (set->has_base_url || !from->has_base_url)
        return;
    set->has_base_url = true;
    set->base_url = from->base_url;
    set->base_url_reads =
        adopt_uses(root, &root->source->load->variables.uses, from->base_url_reads);
}

// False if a default of that name has been taken already.
static bool claim_header(Table *taken, const DefaultHeader *header) {
    Slice key = text_lower(header->values.items[0].name, &taken->arena);
    return !table_find(taken, key) && table_add(taken, key);
}

// Last to first, since the last of a name wins.
static void take_headers(const Site *root, const DefaultSet *from, Table *taken, HeaderList *list) {
    Load *load = root->source->load;
    for (size_t i = from->header_count; i-- > 0;) {
        DefaultHeader header = from->headers[i];
        if (!claim_header(taken, &header))
            continue;
        if (from != root->source->own_defaults) {
            header.reads = adopt_uses(root, &load->variables.uses, header.reads);
            adopt_uses(root, &load->credential_uses, header.credentials);
        }
        VECTOR_PUSH(list, header);
    }
}

static void reverse(HeaderList *list) {
    for (size_t i = 0; i < list->count / 2; i++) {
        DefaultHeader first = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = first;
    }
}

static DefaultSet with_inherited(const Site *root, Includes includes) {
    Source *source = root->source;
    DefaultSet set = *source->own_defaults;
    HeaderList headers = {0};
    Table taken = {0};
    take_headers(root, source->own_defaults, &taken, &headers);
    for (uint32_t i = includes.count; i-- > 0;) {
        const DefaultSet *from = source->load->plans.items[includes.items[i]]->own_defaults;
        inherit_settings(root, from, &set);
        take_headers(root, from, &taken, &headers);
    }
    reverse(&headers);
    keep_headers(&set, &headers, &source->arena);
    table_free(&taken);
    return set;
}

DefaultSet default_set_read(const Site *root, const Site *map) {
    Source *source = root->source;
    DefaultSet *own = ARENA_NEW(&source->arena, DefaultSet);
    source->own_defaults = own;
    if (map)
        read_own(map, own);
    Includes includes = source->load->files.items[source->index].includes;
    return includes.count ? with_inherited(root, includes) : *own;
}

static bool reads_secret(const Variables *variables, UseRange reads) {
    Uses uses = {0};
    Table seen = {0};
    variables_append_uses(variables, reads, &uses);
    bool is_secret = false;
    for (size_t i = 0; !is_secret && i < uses.count; i++) {
        const Variable *variable = uses.items[i].variable;
        Slice key = arena_format(&seen.arena, "%p", (const void *)variable);
        if (table_find(&seen, key))
            continue;
        table_add(&seen, key);
        is_secret = variable->marks & MARK_SECRET_REF;
        for (const Definition *it = variable->definitions; it; it = it->earlier) {
            is_secret |= it->capture && it->capture->secrecy == SECRECY_DECLARED;
            variables_append_uses(variables, it->reads, &uses);
        }
    }
    VECTOR_FREE(&uses);
    table_free(&seen);
    return is_secret;
}

bool default_set_is_credential(const Load *load, const DefaultHeader *header) {
    const FieldPlan *first = &header->values.items[0];
    return (first->value || first->auth) &&
           (credential_is_header(first->name) || reads_secret(&load->variables, header->reads));
}
