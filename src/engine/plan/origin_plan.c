#include "plan/origin_plan.h"

#include "base/memory.h"
#include "plan/edge.h"
#include "plan/url_forecast.h"

// A request that is not plainly for one of the origins.
typedef struct {
    Site url;
    uint32_t task;
    RequestPlan *request;
    Forecast forecast;
    Origins *origins;
} Doubt;

struct OriginPlan {
    Source *source;
    const DefaultSet *defaults;
    OriginSet *known;
    bool is_unsure; // a fault, or a secret that was not read, hides one of the origins
    VECTOR(DefaultOrigin) late;
    VECTOR(Doubt) doubts;
};

static void add_owner(OriginPlan *plan, DefaultOrigin owner) {
    Source *source = plan->source;
    Forecast forecast = owner.url ? url_forecast(source, owner.url, &source->arena) : (Forecast){0};
    if (forecast.is_certain && forecast.origin.len)
        origins_add(plan->known, forecast.origin);
    else if (owner.url && edge_is_in(source->load, owner.reads))
        VECTOR_PUSH(&plan->late, owner);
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

OriginPlan *origin_plan_new(Source *source, const DefaultSet *set, OriginPlan *const *included,
                            size_t included_count) {
    OriginPlan *plan = ARENA_NEW(&source->arena, OriginPlan);
    *plan = (OriginPlan){source, set, .known = origins_new_set(source->load->arena)};
    if (set->has_base_url)
        add_owner(plan, (DefaultOrigin){set->base_url, set->base_url_reads});
    else if (set->header_count)
        take_included(plan->known, included, included_count, source->load->arena);
    for (size_t i = 0; i < set->origin_count; i++)
        add_owner(plan, set->origins[i]);
    return plan;
}

// Without a baseUrl, each origin that the plan names is one of its own.
static bool admits(const OriginPlan *plan, Slice origin) {
    if (origin.len && !plan->defaults->has_base_url)
        origins_add(plan->known, origin);
    return origin.len == 0 || origins_has(plan->known, origin);
}

void origin_plan_add(OriginPlan *plan, const Site *url, uint32_t task, RequestPlan *request) {
    if (plan->defaults->has_base_url && plan->defaults->header_count == 0)
        return;
    _Alignas(ARENA_ALIGNMENT) char storage[1024];
    Arena arena = arena_over(storage, sizeof storage);
    Forecast forecast = url_forecast(plan->source, request->url, &arena);
    if (!(admits(plan, forecast.origin) && forecast.is_certain) && plan->defaults->header_count) {
        forecast.origin = arena_copy(&plan->source->arena, forecast.origin);
        VECTOR_PUSH(&plan->doubts, (Doubt){site_keep(url), task, request, forecast, NULL});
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
    const Doubt *doubt;
} Visit;

static bool check_forecast(void *context, Forecast forecast, uint32_t row) {
    const Visit *visit = context;
    const FieldPlan *credential = find_header(visit->doubt->request, FIELD_DEFAULT_CREDENTIAL);
    if (admits(visit->plan, forecast.origin) || !forecast.is_certain || !credential ||
        visit->plan->is_unsure)
        return true;
    Arena *arena = &visit->plan->source->arena;
    return site_error(
        &visit->doubt->url,
        "%sthe default %.*s belongs to the origin of defaults.baseUrl, not to %.*s; "
        "add that to defaults.origins, or give the step %s",
        row ? arena_format(arena, "row %u: ", row).data : "", SLICE_ARG(credential->name),
        SLICE_ARG(forecast.origin),
        credential->auth
            ? "auth: null"
            : arena_format(arena, "headers: { %.*s: null }", SLICE_ARG(credential->name)).data);
}

static void settle(const OriginPlan *plan, Doubt *doubt) {
    Load *load = plan->source->load;
    Visit visit = {plan, doubt};
    if (doubt->forecast.is_certain)
        check_forecast(&visit, doubt->forecast, 0);
    else
        url_forecast_each(plan->source, &load->tasks.items[doubt->task].task,
                          CONTAINER_OF(doubt->request, Step, request), check_forecast, &visit);
    doubt->origins = ARENA_NEW(load->arena, Origins);
    *doubt->origins =
        (Origins){plan->known, ARENA_ARRAY(load->arena, const Template *, plan->late.count), 0};
    doubt->request->origins = doubt->origins;
}

// A request that is compared with what a task gives waits for that task, unless it comes before it.
static void link_late(const OriginPlan *plan, DefaultOrigin late) {
    Source *source = plan->source;
    const bool *exempt = edge_find_ancestors(source, late.reads);
    for (size_t i = 0; i < plan->doubts.count; i++) {
        const Doubt *doubt = &plan->doubts.items[i];
        if (exempt[doubt->task - source->first_task] ||
            !find_header(doubt->request, FIELD_DEFAULT_CREDENTIAL))
            continue;
        edge_add_reads(source->load, doubt->task, late.reads);
        doubt->origins->late[doubt->origins->late_count++] = late.url;
    }
}

void origin_plan_finish(OriginPlan *plan) {
    for (size_t i = 0; i < plan->doubts.count; i++)
        settle(plan, &plan->doubts.items[i]);
    for (size_t i = 0; i < plan->late.count; i++)
        link_late(plan, plan->late.items[i]);
    VECTOR_FREE(&plan->doubts);
    VECTOR_FREE(&plan->late);
}
