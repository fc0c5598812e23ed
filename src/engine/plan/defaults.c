#include "plan/defaults.h"

#include "plan/default_set.h"
#include "plan/edge.h"
#include "plan/field_plan.h"
#include "plan/origin_plan.h"

typedef struct {
    Site url;
    uint32_t task;
} BaseUrlUser;

typedef struct Defaults {
    DefaultSet set;
    bool base_url_reads_task;
    VECTOR(BaseUrlUser) base_url_users; // only where it reads a task
    const bool **exempt; // for each header, each task of the file; NULL if it reads no task
    OriginPlan *origins;
} Defaults;

static OriginPlan *plan_origins(Source *source) {
    const Load *load = source->load;
    Includes includes = load->files.items[source->index].includes;
    OriginPlan **included = MEMORY_ARRAY(OriginPlan *, includes.count);
    for (uint32_t i = 0; i < includes.count; i++)
        included[i] = load->plans.items[includes.items[i]]->defaults->origins;
    OriginPlan *plan = origin_plan_new(source, &source->defaults->set, included, includes.count);
    free(included);
    return plan;
}

void defaults_read(const Site *root, const Site *map) {
    Source *source = root->source;
    Defaults *defaults = source->defaults = ARENA_NEW(&source->arena, Defaults);
    defaults->set = default_set_read(root, map);
    defaults->base_url_reads_task = edge_is_in(source->load, defaults->set.base_url_reads);
    defaults->exempt = ARENA_ARRAY(&source->arena, const bool *, defaults->set.header_count);
    defaults->origins = plan_origins(source);
}

Nanos defaults_timeout(const Source *source) {
    Nanos timeout = source->defaults->set.timeout;
    return timeout ? timeout : source->load->options->default_timeout;
}

const Template *defaults_offer_base_url(const Source *source, uint32_t task) {
    const Defaults *defaults = source->defaults;
    if (defaults->base_url_reads_task)
        return NULL;
    edge_add_support(source->load, task, defaults->set.base_url_reads);
    return defaults->set.base_url;
}

const Template *defaults_require_base_url(const Site *url, uint32_t task) {
    Defaults *defaults = url->source->defaults;
    if (!defaults->set.has_base_url && !site_lost(url, "defaults") && !site_lost(url, "baseUrl"))
        site_error(
            url,
            "a url that starts with / needs defaults.baseUrl; set that, or write the whole URL");
    if (!defaults->base_url_reads_task)
        return defaults_offer_base_url(url->source, task);
    VECTOR_PUSH(&defaults->base_url_users, (BaseUrlUser){site_keep(url), task});
    return defaults->set.base_url;
}

void defaults_check_origin(const Site *url, uint32_t task, RequestPlan *request) {
    origin_plan_add(url->source->defaults->origins, url, task, request);
}

static void link_base_url(Source *source) {
    const Defaults *defaults = source->defaults;
    const bool *exempt = edge_find_ancestors(source, defaults->set.base_url_reads);
    for (size_t i = 0; exempt && i < defaults->base_url_users.count; i++) {
        const BaseUrlUser *user = &defaults->base_url_users.items[i];
        if (exempt[user->task - source->first_task])
            site_error(&user->url, "defaults.baseUrl reads this task or one that needs it, so it "
                                   "does not apply here; write the whole URL");
        else
            edge_add_support(source->load, user->task, defaults->set.base_url_reads);
    }
}

static Slice name_of(const Source *source, size_t header) {
    return source->defaults->set.headers[header].values.items[0].name;
}

// Unless the request sets that header itself.
static bool applies(const Source *source, size_t header, size_t task, const RequestPlan *request) {
    Slice name = name_of(source, header);
    const bool *exempt = source->defaults->exempt[header];
    bool is_multipart = request->body && request->body->kind == BODY_MULTIPART;
    return !(exempt && exempt[task - source->first_task]) &&
           !(is_multipart && slice_is_caseless(name, "Content-Type"));
}

// Ancestors are found afresh for each default, since the one before may have added edges.
static void link_header(Source *source, size_t header) {
    Load *load = source->load;
    UseRange reads = source->defaults->set.headers[header].reads;
    if (reads.start == reads.end)
        return;
    source->defaults->exempt[header] = edge_find_ancestors(source, reads);
    for (uint32_t task = source->first_task; task < load->tasks.count; task++) {
        const TaskDraft *draft = &load->tasks.items[task];
        bool is_used = false;
        for (size_t i = 0; i < draft->task.step_count; i++)
            is_used |=
                applies(source, header, task, &draft->steps[i].request) &&
                !field_plan_has_header(draft->steps[i].request.headers, name_of(source, header));
        if (is_used)
            edge_add_support(load, task, reads);
    }
}

static void append_fields(FieldPlanList *list, FieldPlans fields, FieldRole role) {
    for (size_t i = 0; i < fields.count; i++) {
        FieldPlan field = fields.items[i];
        field.role = role;
        VECTOR_PUSH(list, field);
    }
}

static bool is_same(const FieldPlanList *list, FieldPlans fields) {
    bool same = list->count == fields.count;
    for (size_t i = 0; same && i < fields.count; i++)
        same = list->items[i].value == fields.items[i].value &&
               list->items[i].auth == fields.items[i].auth &&
               list->items[i].role == fields.items[i].role &&
               slice_equal(list->items[i].name, fields.items[i].name);
    return same;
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

static void merge_headers(Source *source) {
    const DefaultSet *set = &source->defaults->set;
    Load *load = source->load;
    FieldRole *roles = ARENA_ARRAY(&source->arena, FieldRole, set->header_count);
    for (size_t i = 0; i < set->header_count; i++)
        roles[i] = default_set_is_credential(load, &set->headers[i]) ? FIELD_DEFAULT_CREDENTIAL
                                                                     : FIELD_DEFAULT;
    FieldPlanList merged = {0}, own = {0};
    FieldPlans last = {0}; // most steps have the same headers as the step before, and share them
    for (size_t task = source->first_task; task < load->tasks.count; task++) {
        const TaskDraft *draft = &load->tasks.items[task];
        for (size_t step = 0; step < draft->task.step_count; step++) {
            RequestPlan *request = &draft->steps[step].request;
            merged.count = 0;
            append_fields(&merged, request->headers, FIELD_OWN);
            if (set->header_count)
                sort_into(&own, request->headers);
            for (size_t i = 0; i < set->header_count; i++) {
                if (applies(source, i, task, request) && !has_name(&own, name_of(source, i)))
                    append_fields(&merged, set->headers[i].values, roles[i]);
            }
            if (!is_same(&merged, last))
                last = (FieldPlans){ARENA_COPY_ARRAY(load->arena, merged.items, merged.count),
                                    merged.count};
            request->headers = last;
        }
    }
    VECTOR_FREE(&merged);
    VECTOR_FREE(&own);
}

void defaults_apply(Source *source) {
    link_base_url(source);
    for (size_t i = 0; i < source->defaults->set.header_count; i++)
        link_header(source, i);
    merge_headers(source);
    origin_plan_finish(source->defaults->origins);
    VECTOR_FREE(&source->defaults->base_url_users);
}
