#include "import/core/import_defaults.h"

#include "base/vector.h"
#include "import/core/import_text.h"
#include "kinds/http/url.h"

// Moves the hosts of an imported plan into `env`, so that it can be aimed at others.

typedef struct {
    Slice text, template;
    size_t uses;
} Origin;

typedef struct {
    ImportPlan *plan;
    Table by_text;
    Origin *commonest;
} Origins;

// All before the path. Empty for a path, and where a template could hold the path's start.
static Slice origin_of(ImportPlan *plan, Slice url) {
    Url parts;
    size_t len =
        url_split(url, &parts) ? (size_t)(parts.path.data - url.data) : slice_find(url, SLICE("/"));
    if (parts.host.len && !parts.path.len)
        len = slice_find(url, SLICE("?"));
    Slice origin = slice_take(url, len);
    if (import_text_is_literal(plan, origin))
        return origin;
    Slice value = import_env_expand(plan, origin);
    bool is_base = import_text_sole_expression(plan, origin).len || parts.host.len;
    return is_base && len < url.len && url.data[len] == '/' &&
                   !slice_starts_with(value, SLICE("/")) && !slice_ends_with(value, SLICE("/"))
               ? origin
               : SLICE("");
}

static void count(Origins *origins, ImportStep *step) {
    Slice text = origin_of(origins->plan, step->url);
    if (!text.len)
        return;
    TableSlot *slot = table_find(&origins->by_text, text);
    if (!slot) {
        slot = table_add(&origins->by_text, text);
        slot->pointer = ARENA_COPY_ARRAY(&origins->plan->arena, &(Origin){.text = text}, 1);
    }
    Origin *origin = slot->pointer;
    if (++origin->uses > (origins->commonest ? origins->commonest->uses : 0))
        origins->commonest = origin;
}

static Slice title_of(ImportPlan *plan, Slice origin) {
    Url url;
    url_split(origin, &url);
    if (url_host_is_address(&url))
        return arena_format(&plan->arena, "host %.*s url", SLICE_ARG(url.port));
    Slice host = slice_skip(url.host, slice_starts_with(url.host, SLICE("www.")) ? 4 : 0);
    const char *dot = memrchr(host.data, '.', host.len);
    host = slice_take(host, dot ? (size_t)(dot - host.data) : host.len);
    return arena_format(&plan->arena, "%.*s url", SLICE_ARG(host));
}

static Slice name_origin(ImportPlan *plan, Slice title, Slice origin) {
    return import_text_is_literal(plan, origin)
               ? import_env_add(plan, title, value_string(origin))->text
               : origin;
}

static void shorten(Origins *origins, ImportStep *step) {
    ImportPlan *plan = origins->plan;
    Slice text = origin_of(plan, step->url);
    if (!text.len)
        return;
    Origin *origin = table_find(&origins->by_text, text)->pointer;
    Slice path = slice_skip(step->url, text.len);
    if (!slice_starts_with(path, SLICE("/")))
        path = import_text_join(plan, SLICE("/"), path);
    if (origin == origins->commonest) {
        step->url = path;
    } else if (import_text_is_literal(plan, text)) {
        if (!origin->template.len)
            origin->template = name_origin(plan, title_of(plan, text), text);
        step->url = import_text_join(plan, origin->template, path);
    }
}

static void for_each_step(Origins *origins, void (*act)(Origins *, ImportStep *)) {
    for (size_t i = 0; i < origins->plan->tasks.count; i++) {
        ImportTask *task = origins->plan->tasks.items[i];
        for (size_t j = 0; j < task->steps.count; j++)
            act(origins, task->steps.items[j]);
    }
}

void import_origins_extract(ImportPlan *plan) {
    Origins origins = {.plan = plan};
    for_each_step(&origins, count);
    if (plan->base_url.len ||
        (origins.commonest && !import_env_is_all_read(plan, origins.commonest->text)))
        origins.commonest = NULL;
    if (origins.commonest)
        plan->base_url = origins.commonest->text;
    if (plan->base_url.len)
        plan->base_url = name_origin(plan, SLICE("baseUrl"), plan->base_url);
    for_each_step(&origins, shorten);
    table_free(&origins.by_text);
}

// Only these few of the first step's are tried, which keeps the cost linear.
enum { MOST_DEFAULTS = 64 };

typedef VECTOR(ImportStep *) Steps;

static bool is_named(Field header, Slice name) {
    return header.name.len == name.len &&
           (slice_equal(header.name, name) || slice_equal_caseless(header.name, name));
}

static bool has_just(const ImportFields *headers, Field wanted) {
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++) {
        Field header = headers->items[i];
        if (is_named(header, wanted.name) &&
            (count++ || !header.value.data || !slice_equal(header.value, wanted.value)))
            return false;
    }
    return count == 1;
}

static bool may_be_default(const ImportPlan *plan, Field header) {
    return header.value.data && import_env_is_all_read(plan, header.value) &&
           !is_named(header, SLICE("Content-Type")) &&
           !fields_find((Fields){plan->headers.items, plan->headers.count}, header.name).data &&
           !(is_named(header, SLICE("Authorization")) && plan->auth.kind != IMPORT_AUTH_UNSET);
}

static void remove_shared(ImportFields *headers, const Field *shared, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        size_t at = 0;
        while (at < count && !is_named(headers->items[i], shared[at].name))
            at++;
        if (at == count)
            headers->items[kept++] = headers->items[i];
    }
    headers->count = kept;
}

// Default credentials go only to the base URL's origin, so any other step keeps what it has.
static bool takes_defaults(const ImportStep *step) {
    return slice_starts_with(step->url, SLICE("/"));
}

static void extract_headers(ImportPlan *plan, const Steps *steps) {
    Field shared[MOST_DEFAULTS];
    size_t count = 0;
    const ImportFields *first = &steps->items[0]->headers;
    for (size_t i = 0; i < first->count && count < MOST_DEFAULTS; i++) {
        if (may_be_default(plan, first->items[i]))
            shared[count++] = first->items[i];
    }
    for (size_t i = 0; i < steps->count; i++) {
        size_t kept = 0;
        for (size_t j = 0; j < count; j++) {
            if (has_just(&steps->items[i]->headers, shared[j]))
                shared[kept++] = shared[j];
        }
        count = kept;
    }
    for (size_t i = 0; count && i < steps->count; i++) {
        if (takes_defaults(steps->items[i]))
            remove_shared(&steps->items[i]->headers, shared, count);
    }
    for (size_t i = 0; i < count; i++)
        IMPORT_PUSH(plan, &plan->headers, shared[i]);
}

static bool is_same_auth(const ImportAuth *a, const ImportAuth *b) {
    return a->kind == b->kind && a->is_digest == b->is_digest && slice_equal(a->user, b->user) &&
           slice_equal(a->secret, b->secret);
}

static void extract_auth(ImportPlan *plan, const Steps *steps) {
    ImportAuth auth = steps->items[0]->auth;
    bool is_shared = (auth.kind == IMPORT_AUTH_BEARER || auth.kind == IMPORT_AUTH_BASIC) &&
                     import_env_is_all_read(plan, auth.user) &&
                     import_env_is_all_read(plan, auth.secret) &&
                     !import_plan_header(&plan->headers, "Authorization").data;
    for (size_t i = 1; is_shared && i < steps->count; i++)
        is_shared = is_same_auth(&auth, &steps->items[i]->auth);
    for (size_t i = 0; is_shared && i < steps->count; i++) {
        if (takes_defaults(steps->items[i]))
            steps->items[i]->auth = (ImportAuth){0};
    }
    if (is_shared)
        plan->auth = auth;
}

void import_defaults_extract(ImportPlan *plan) {
    Steps steps = {0};
    size_t takers = 0;
    for (size_t i = 0; i < plan->tasks.count; i++) {
        for (size_t j = 0; j < plan->tasks.items[i]->steps.count; j++)
            VECTOR_PUSH(&steps, plan->tasks.items[i]->steps.items[j]);
    }
    for (size_t i = 0; i < steps.count; i++)
        takers += takes_defaults(steps.items[i]);
    if (takers > 1) {
        extract_headers(plan, &steps);
        extract_auth(plan, &steps);
    }
    VECTOR_FREE(&steps);
}
