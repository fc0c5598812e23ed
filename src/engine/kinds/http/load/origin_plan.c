#include "kinds/http/load/origin_plan.h"

#include "base/memory.h"
#include "kinds/http/load/url_plan.h"
#include "kinds/http/url.h"
#include "plan/load/edge.h"

// Origins that are known at load, as target_origin writes them.
typedef struct OriginSet {
    Table own;
    const struct OriginSet *const *included;
    size_t included_count;
    uint64_t digest; // of all of them, in any order
} OriginSet;

// For a request whose origin shows only once it is rendered.
struct AllowedOrigins {
    const OriginSet *known;
    // Those of `baseUrl` and `origins` that come from tasks which the request's task needs.
    const Template **late;
    size_t late_count;
};

static OriginSet *origins_new_set(Arena *arena) {
    OriginSet *set = ARENA_NEW(arena, OriginSet);
    table_free_with(&set->own, arena);
    return set;
}

static void origins_add(OriginSet *set, Slice origin) {
    if (table_find(&set->own, origin))
        return;
    table_add(&set->own, arena_copy(&set->own.arena, origin));
    set->digest += slice_hash(origin, 0);
}

static bool origins_has(const OriginSet *set, Slice origin) {
    bool has = table_find(&set->own, origin) != NULL;
    for (size_t i = 0; !has && i < set->included_count; i++)
        has = table_find(&set->included[i]->own, origin) != NULL;
    return has;
}

bool origin_plan_allows(const AllowedOrigins *origins, Slice url, const Evaluation *evaluation) {
    Slice origin = target_origin(url, evaluation->arena);
    if (origin.len == 0)
        return false;
    bool allows = origins_has(origins->known, origin);
    for (size_t i = 0; !allows && i < origins->late_count; i++) {
        Slice late = {0};
        allows = template_text(origins->late[i], evaluation, &late, &(Error){0}) &&
                 slice_equal(target_origin(late, evaluation->arena), origin);
    }
    return allows;
}

// A request that is not plainly for one of the origins.
typedef struct {
    Site url;
    RequestUse use;
    Forecast forecast;
    AllowedOrigins *origins;
} Unproven;

struct OriginPlan {
    Source *source;
    bool has_base_url, has_headers;
    OriginSet *known;
    bool is_unsure; // a fault, or a secret that was not read, hides one of the origins
    VECTOR(DefaultUrl) late;
    VECTOR(Unproven) unproven;
    Template proven; // the parts that settled the last URL which was plainly for one of the origins
};

static void add_allowed(OriginPlan *plan, DefaultUrl allowed) {
    Source *source = plan->source;
    Forecast forecast =
        allowed.url ? url_forecast(source, allowed.url, &source->arena) : (Forecast){0};
    if (forecast.is_certain && forecast.origin.len)
        origins_add(plan->known, forecast.origin);
    else if (allowed.url && edge_is_in(source->load, allowed.source.reads))
        VECTOR_PUSH(&plan->late, allowed);
    else
        plan->is_unsure = true;
}

static void take_included(OriginSet *known, OriginPlan *const *included, size_t count,
                          Arena *arena) {
    const OriginSet **sets = ARENA_ARRAY(arena, const OriginSet *, count);
    known->included = sets;
    for (size_t i = 0; i < count; i++) {
        if (included[i]->known->own.count)
            sets[known->included_count++] = included[i]->known;
        known->digest += included[i]->known->digest;
    }
}

OriginPlan *origin_plan_new(Source *source, const DefaultUrls *urls, bool has_headers,
                            OriginPlan *const *included, size_t included_count) {
    OriginPlan *plan = ARENA_NEW(&source->arena, OriginPlan);
    *plan = (OriginPlan){source, urls->has_base, has_headers,
                         .known = origins_new_set(source->load->arena)};
    if (urls->has_base)
        add_allowed(plan, urls->base);
    else if (has_headers)
        take_included(plan->known, included, included_count, source->load->arena);
    for (size_t i = 0; i < urls->origin_count; i++)
        add_allowed(plan, urls->origins[i]);
    return plan;
}

// Without a baseUrl, each origin that the plan names is one of its own.
static bool admits(const OriginPlan *plan, Slice origin) {
    if (origin.len && !plan->has_base_url)
        origins_add(plan->known, origin);
    return origin.len == 0 || origins_has(plan->known, origin);
}

// Whether the URL has the same origin for the same reason.
static bool starts_as(const Template *url, const Template *proven) {
    if (proven->part_count == 0 || url->part_count < proven->part_count)
        return false;
    for (size_t i = 0; i < proven->part_count; i++) {
        const TemplatePart *a = &url->parts[i], *b = &proven->parts[i];
        const bool is_last = i + 1 == proven->part_count;
        if (!slice_equal(a->literal, b->literal) || (a->expr != b->expr && !(is_last && b->expr)))
            return false;
    }
    return true;
}

void origin_plan_add(OriginPlan *plan, const Site *url, RequestUse use) {
    const Template *template = use.request->url;
    if ((plan->has_base_url && !plan->has_headers) || starts_as(template, &plan->proven))
        return;
    _Alignas(ARENA_ALIGNMENT) char storage[1024];
    Arena arena = arena_over(storage, sizeof storage);
    Forecast forecast = url_forecast(plan->source, template, &arena);
    const bool is_proven = admits(plan, forecast.origin) && forecast.is_certain;
    if (is_proven && forecast.settled_by)
        plan->proven =
            (Template){template->parts, (size_t)(forecast.settled_by - template->parts) + 1};
    if (!is_proven && plan->has_headers) {
        forecast.origin = arena_copy(&plan->source->arena, forecast.origin);
        VECTOR_PUSH(&plan->unproven, (Unproven){site_keep(url), use, forecast, NULL});
    }
    arena_free(&arena);
}

// The first of the request's headers that is of this role; NULL if none is.
static const FieldPlan *find_header(const RequestPlan *request, FieldRole role) {
    for (size_t i = 0; i < request->headers.count; i++) {
        if (request->headers.items[i].role == role)
            return &request->headers.items[i];
    }
    return NULL;
}

typedef struct {
    const OriginPlan *plan;
    const Unproven *entry;
} Visit;

static bool check_forecast(void *context, Forecast forecast, uint32_t row) {
    const Visit *visit = context;
    const FieldPlan *credential = find_header(visit->entry->use.request, FIELD_DEFAULT_CREDENTIAL);
    if (admits(visit->plan, forecast.origin) || !forecast.is_certain || !credential ||
        visit->plan->is_unsure)
        return true;
    Arena *arena = &visit->plan->source->arena;
    return site_error(
        &visit->entry->url,
        "%sthe default %.*s belongs to the origin of defaults.baseUrl, not to %.*s; "
        "add that to defaults.origins, or give the step %s",
        row ? arena_format(arena, "row %u: ", row).data : "", SLICE_ARG(credential->name),
        SLICE_ARG(forecast.origin),
        credential->auth
            ? "auth: null"
            : arena_format(arena, "headers: { %.*s: null }", SLICE_ARG(credential->name)).data);
}

static void check_unproven(const OriginPlan *plan, Unproven *entry) {
    Load *load = plan->source->load;
    Visit visit = {plan, entry};
    if (entry->forecast.is_certain)
        check_forecast(&visit, entry->forecast, 0);
    else
        url_forecast_each(plan->source, &load->tasks.items[entry->use.task].task, entry->use.step,
                          entry->use.request->url, check_forecast, &visit);
    entry->origins = ARENA_NEW(load->arena, AllowedOrigins);
    *entry->origins = (AllowedOrigins){
        plan->known, ARENA_ARRAY(load->arena, const Template *, plan->late.count), 0};
    entry->use.request->origins = entry->origins;
}

// A request that is compared with what a task gives waits for that task, unless it comes before it.
static void link_late(const OriginPlan *plan, DefaultUrl late) {
    Source *source = plan->source;
    const bool *exempt = edge_find_ancestors(source, late.source.reads);
    for (size_t i = 0; i < plan->unproven.count; i++) {
        const Unproven *entry = &plan->unproven.items[i];
        if (exempt[entry->use.task - source->first_task] ||
            !find_header(entry->use.request, FIELD_DEFAULT_CREDENTIAL))
            continue;
        edge_add_reads(source->load, entry->use.task, late.source.reads);
        defaults_serve(source, entry->use.task, late.source);
        entry->origins->late[entry->origins->late_count++] = late.url;
    }
}

// Which of its headers go depends on all the origins, and on which headers are credentials.
static void depend_on_origins(const OriginPlan *plan, RequestUse use) {
    Default origins = {.fingerprint = plan->known->digest};
    for (size_t i = 0; i < use.request->headers.count; i++)
        origins.fingerprint +=
            slice_hash(use.request->headers.items[i].name, use.request->headers.items[i].role);
    defaults_serve(plan->source, use.task, origins);
}

void origin_plan_finish(OriginPlan *plan) {
    for (size_t i = 0; i < plan->unproven.count; i++)
        check_unproven(plan, &plan->unproven.items[i]);
    for (size_t i = 0; i < plan->unproven.count; i++)
        depend_on_origins(plan, plan->unproven.items[i].use);
    for (size_t i = 0; i < plan->late.count; i++)
        link_late(plan, plan->late.items[i]);
    VECTOR_FREE(&plan->unproven);
    VECTOR_FREE(&plan->late);
}
