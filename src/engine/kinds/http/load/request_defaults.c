#include "kinds/http/load/request_defaults.h"

#include "base/text.h"
#include "kinds/http/http_kind.h"
#include "kinds/http/load/field_plan.h"
#include "kinds/http/load/origin_plan.h"
#include "kinds/http/url.h"
#include "plan/env/env.h"
#include "plan/load/edge.h"
#include "secrets/secret_name.h"

const FormatKey request_defaults_keys[] = {
    [DEFAULT_HEADERS] = {KEY("headers", SHAPE_FIELDS,
                             "Headers for each request that does not set them.")},
    [DEFAULT_AUTH] = {KEY("auth", SHAPE_SECTION_OR_NULL,
                          "For each request that sets neither auth nor Authorization."),
                      .section = &format_auth},
    [DEFAULT_BASE_URL] = {KEY("baseUrl", SHAPE_TEMPLATE, "Goes before a url that starts with /."),
                          .elsewhere = "host url"},
    [DEFAULT_ORIGINS] = {KEY("origins", SHAPE_TEMPLATES,
                             "Origins that get the default credentials, beside that of baseUrl."),
                         .elsewhere = "hosts allowedHosts"},
};

typedef struct {
    FieldPlans values; // all of one name
    Default source;
    UseRange credentials; // in the load's credential_uses
    const bool *exempt;   // for each task of the file; NULL if it reads no task
} DefaultHeader;

typedef VECTOR(DefaultHeader) HeaderList;

typedef struct {
    DefaultUrls urls;
    DefaultHeader *headers; // the inherited ones first
    size_t header_count;
} DefaultSet;

typedef struct {
    Site url;
    uint32_t task;
} BaseUrlUser;

typedef struct {
    DefaultSet own, set; // the second has what the file inherits too
    bool base_url_reads_task;
    VECTOR(BaseUrlUser) base_url_users; // only where it reads a task
    VECTOR(RequestUse) requests;        // that wait for the default headers
    FieldPlans last_headers; // most steps have the same as the step before, and share them
    OriginPlan *origins;
} Defaults;

static const Context context = {.stage = STAGE_DEFAULTS};

static Defaults *of_file(const Source *source) {
    return defaults_of(source, &http_kind);
}

// `pair` is one of `headers`, or NULL for `auth`.
static void read_header(const Entry *entries, const YamlPair *pair, HeaderList *headers) {
    const Entry *map = &entries[DEFAULT_HEADERS];
    const Site site = pair ? site_of_pair(&map->site, pair) : entries[DEFAULT_AUTH].site;
    const Load *load = site.source->load;
    size_t uses = load->variables.uses.count, credentials = load->credential_uses.count;
    FieldPlanList values = {0};
    FieldPlan auth;
    if (pair)
        field_plan_read_header(&map->site, pair, &context, &values);
    else if (auth_plan_read(&site, map, &context, &auth))
        VECTOR_PUSH(&values, auth);
    DefaultHeader header = {field_plan_finish(&values, &site.source->arena),
                            defaults_close(&site, uses),
                            .credentials = {credentials, load->credential_uses.count}};
    if (header.values.count)
        VECTOR_PUSH(headers, header);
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

static DefaultUrl read_url(const Site *site) {
    size_t uses = site->source->load->variables.uses.count;
    const Template *url = url_plan_read(site, &context, SLICE("GET"), NULL);
    return (DefaultUrl){url, defaults_close(site, uses)};
}

static void read_origins(const Site *list, DefaultUrls *urls) {
    urls->origin_count = site_count(list);
    urls->origins = ARENA_ARRAY(&list->source->arena, DefaultUrl, urls->origin_count);
    for (size_t i = 0; i < urls->origin_count; i++) {
        Site item = site_at(list, i);
        urls->origins[i] = read_url(&item);
        if (urls->origins[i].url && names_a_path(urls->origins[i].url))
            site_error(&item, "an origin is a scheme, a host and a port; remove the path");
    }
}

static DefaultSet read_own(const Entry *entries, Arena *arena) {
    DefaultSet set = {.urls.has_base = entries[DEFAULT_BASE_URL].valid};
    if (set.urls.has_base)
        set.urls.base = read_url(&entries[DEFAULT_BASE_URL].site);
    if (entries[DEFAULT_ORIGINS].valid)
        read_origins(&entries[DEFAULT_ORIGINS].site, &set.urls);
    const Entry *map = &entries[DEFAULT_HEADERS];
    HeaderList headers = {0};
    if (map->valid)
        field_plan_check_header_names(&map->site);
    for (size_t i = 0; map->valid && i < map->site.node->len; i++)
        read_header(entries, &map->site.node->pairs[i], &headers);
    if (entries[DEFAULT_AUTH].valid)
        read_header(entries, NULL, &headers);
    keep_headers(&set, &headers, arena);
    return set;
}

static void inherit(const Site *root, Default *inherited) {
    inherited->reads =
        defaults_inherit_uses(root, &root->source->load->variables.uses, inherited->reads);
}

static void inherit_urls(const Site *root, const DefaultUrls *from, DefaultUrls *urls) {
    if (!urls->origins && from->origins) {
        urls->origins = ARENA_COPY_ARRAY(&root->source->arena, from->origins, from->origin_count);
        urls->origin_count = from->origin_count;
        for (size_t i = 0; i < urls->origin_count; i++)
            inherit(root, &urls->origins[i].source);
    }
    if (!urls->has_base && from->has_base) {
        urls->has_base = true;
        urls->base = from->base;
        inherit(root, &urls->base.source);
    }
}

// False if a default of that name has been taken already.
static bool claim_header(Table *taken, const DefaultHeader *header) {
    Slice key = text_lower(header->values.items[0].name, &taken->arena);
    return !table_find(taken, key) && table_add(taken, key);
}

// Last to first, since the last of a name wins. `heir` is NULL for the file's own.
static void take_headers(const Site *heir, const DefaultSet *from, Table *taken, HeaderList *list) {
    for (size_t i = from->header_count; i-- > 0;) {
        DefaultHeader header = from->headers[i];
        if (!claim_header(taken, &header))
            continue;
        if (heir) {
            inherit(heir, &header.source);
            defaults_inherit_uses(heir, &heir->source->load->credential_uses, header.credentials);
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

static Slice describe_base_url(const Source *source, const Template *base) {
    const Evaluation evaluation = {.scope = env_scope(source), .arena = source->load->arena};
    TemplateUrl url = {0};
    return env_knows_template(source, base) && template_url(base, &evaluation, &url, &(Error){0})
               ? url.text
               : SLICE("(known only in a run)");
}

void *request_defaults_read(const Site *root, const Entry *entries) {
    Source *source = root->source;
    Defaults *defaults = ARENA_NEW(&source->arena, Defaults);
    DefaultSet *set = &defaults->set;
    *set = defaults->own = read_own(entries, &source->arena);
    Includes includes = source->load->files.items[source->index].includes;
    OriginPlan **origins = ARENA_ARRAY(&source->arena, OriginPlan *, includes.count);
    HeaderList headers = {0};
    Table taken = {0};
    take_headers(NULL, set, &taken, &headers);
    for (uint32_t i = includes.count; i-- > 0;) {
        const Defaults *from = of_file(source->load->plans.items[includes.items[i]]);
        inherit_urls(root, &from->own.urls, &set->urls);
        take_headers(root, &from->own, &taken, &headers);
        origins[i] = from->origins;
    }
    reverse(&headers);
    keep_headers(set, &headers, &source->arena);
    table_free(&taken);
    if (source->load->options->browses && set->urls.base.url)
        source->load->files.items[source->index].base_url =
            describe_base_url(source, set->urls.base.url);
    defaults->base_url_reads_task = edge_is_in(source->load, set->urls.base.source.reads);
    defaults->origins =
        origin_plan_new(source, &set->urls, set->header_count > 0, origins, includes.count);
    return defaults;
}

RequestPlan *request_defaults_begin(Source *source, RequestPlan *draft) {
    return of_file(source)->set.header_count ? ARENA_NEW(source->load->arena, RequestPlan)
                                             : memset(draft, 0, sizeof *draft);
}

void request_defaults_add(const Site *url, UrlForm form, RequestUse use) {
    Defaults *defaults = of_file(url->source);
    const DefaultUrls *urls = &defaults->set.urls;
    if (defaults->set.header_count)
        VECTOR_PUSH(&defaults->requests, use);
    if (form == URL_PATH && !urls->has_base && !site_is_broken(url, "defaults") &&
        !site_is_broken(url, "baseUrl"))
        site_error(
            url,
            "a url that starts with / needs defaults.baseUrl; set that, or write the whole URL");
    // A url that only may start with / is no reason for an edge.
    if (form != URL_WHOLE && !defaults->base_url_reads_task) {
        use.request->base_url = urls->base.url;
        defaults_serve(url->source, use.task, urls->base.source);
    } else if (form == URL_PATH) {
        use.request->base_url = urls->base.url;
        VECTOR_PUSH(&defaults->base_url_users, (BaseUrlUser){site_keep(url), use.task});
    }
    if (use.request->url && form != URL_PATH)
        origin_plan_add(defaults->origins, url, use);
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

static FieldRole role_of(const Load *load, const DefaultHeader *header) {
    const FieldPlan *first = &header->values.items[0];
    bool is_credential =
        (first->value || first->auth) &&
        (secret_name_is(first->name) || reads_secret(&load->variables, header->source.reads));
    return is_credential ? FIELD_DEFAULT_CREDENTIAL : FIELD_DEFAULT;
}

static void link_base_url(Source *source, const Defaults *defaults) {
    const Default base = defaults->set.urls.base.source;
    const bool *exempt = edge_find_ancestors(source, base.reads);
    for (size_t i = 0; exempt && i < defaults->base_url_users.count; i++) {
        const BaseUrlUser *user = &defaults->base_url_users.items[i];
        if (exempt[user->task - source->first_task])
            site_error(&user->url, "defaults.baseUrl reads this task or one that needs it, so it "
                                   "does not apply here; write the whole URL");
        else
            defaults_serve(source, user->task, base);
    }
}

// Unless the request sets that header itself.
static bool applies(const Source *source, const DefaultHeader *header, RequestUse use) {
    bool is_multipart = use.request->body && use.request->body->kind == BODY_MULTIPART;
    return !(header->exempt && header->exempt[use.task - source->first_task]) &&
           !(is_multipart && slice_is_caseless(header->values.items[0].name, "Content-Type"));
}

// Ancestors are found afresh for each default, since the one before may have added edges.
static void link_header(Source *source, const Defaults *defaults, DefaultHeader *header) {
    UseRange reads = header->source.reads;
    if (reads.start == reads.end && !source->load->options->takes_fingerprints)
        return;
    header->exempt = edge_find_ancestors(source, reads);
    uint32_t served = GRAPH_NO_TASK;
    for (size_t i = 0; i < defaults->requests.count; i++) {
        RequestUse use = defaults->requests.items[i];
        if (use.task == served || !applies(source, header, use) ||
            field_plan_has_header(use.request->headers, header->values.items[0].name))
            continue;
        served = use.task;
        defaults_serve(source, served, header->source);
    }
}

static void append_fields(FieldPlanList *list, FieldPlans fields, FieldRole role) {
    for (size_t i = 0; i < fields.count; i++) {
        FieldPlan field = fields.items[i];
        field.role = role;
        VECTOR_PUSH(list, field);
    }
}

static bool is_same(FieldPlans a, FieldPlans b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < b.count; i++)
        same = a.items[i].value == b.items[i].value && a.items[i].auth == b.items[i].auth &&
               a.items[i].role == b.items[i].role && slice_equal(a.items[i].name, b.items[i].name);
    return same;
}

// In the plan's arena.
static FieldPlans keep_fields(const Source *source, FieldPlans headers) {
    FieldPlans *last = &of_file(source)->last_headers;
    if (!is_same(headers, *last))
        *last = (FieldPlans){ARENA_COPY_ARRAY(source->load->arena, headers.items, headers.count),
                             headers.count};
    return *last;
}

const RequestPlan *request_defaults_end(Source *source, RequestPlan *request) {
    if (of_file(source)->set.header_count)
        return request;
    request->headers =
        request->headers.count ? keep_fields(source, request->headers) : (FieldPlans){0};
    return INTERN(&source->load->interner, request);
}

static int compare_names(const void *a, const void *b) {
    return slice_compare_caseless(((const FieldPlan *)a)->name, ((const FieldPlan *)b)->name);
}

static void sort_into(FieldPlanList *sorted, FieldPlans headers) {
    sorted->count = 0;
    append_fields(sorted, headers, FIELD_OWN);
    if (sorted->count > 1)
        qsort(sorted->items, sorted->count, sizeof(FieldPlan), compare_names);
}

static bool has_name(const FieldPlanList *sorted, Slice name) {
    return sorted->count && bsearch(&(FieldPlan){.name = name}, sorted->items, sorted->count,
                                    sizeof(FieldPlan), compare_names);
}

static void merge_headers(Source *source, const Defaults *defaults) {
    const DefaultSet *set = &defaults->set;
    FieldRole *roles = ARENA_ARRAY(&source->arena, FieldRole, set->header_count);
    for (size_t i = 0; i < set->header_count; i++)
        roles[i] = role_of(source->load, &set->headers[i]);
    FieldPlanList merged = {0}, own = {0};
    for (size_t at = 0; at < defaults->requests.count; at++) {
        RequestUse use = defaults->requests.items[at];
        merged.count = 0;
        append_fields(&merged, use.request->headers, FIELD_OWN);
        sort_into(&own, use.request->headers);
        for (size_t i = 0; i < set->header_count; i++) {
            const DefaultHeader *header = &set->headers[i];
            if (applies(source, header, use) && !has_name(&own, header->values.items[0].name))
                append_fields(&merged, header->values, roles[i]);
        }
        use.request->headers = keep_fields(source, (FieldPlans){merged.items, merged.count});
    }
    VECTOR_FREE(&merged);
    VECTOR_FREE(&own);
}

void request_defaults_apply(Source *source) {
    Defaults *defaults = of_file(source);
    link_base_url(source, defaults);
    for (size_t i = 0; i < defaults->set.header_count; i++)
        link_header(source, defaults, &defaults->set.headers[i]);
    merge_headers(source, defaults);
    origin_plan_finish(defaults->origins);
    VECTOR_FREE(&defaults->base_url_users);
    VECTOR_FREE(&defaults->requests);
}
