#include "plan/defaults.h"

#include "plan/auth_plan.h"
#include "plan/edge.h"
#include "plan/field_plan.h"
#include "plan/request_plan.h"
#include "plan/section.h"

typedef struct {
    FieldPlans values; // all of one name
    UseRange reads;
    const bool *exempt; // for each task of the file; NULL if it reads no task
} DefaultHeader;

typedef struct {
    Site url;
    uint32_t task;
} BaseUrlUser;

typedef struct Defaults {
    Nanos timeout;
    const Template *base_url;
    bool has_base_url; // though it may be at fault
    UseRange base_url_reads;
    bool base_url_reads_task;
    VECTOR(BaseUrlUser) base_url_users; // only where it reads a task
    VECTOR(DefaultHeader) headers;
} Defaults;

static const Context context = {.stage = STAGE_DEFAULTS};

static void read_headers(const Site *map) {
    Source *source = map->source;
    const Variables *variables = &source->load->variables;
    field_plan_check_header_names(map);
    for (size_t i = 0; i < map->node->len; i++) {
        size_t uses = variables->uses.count;
        FieldPlanList values = {0};
        field_plan_read_header(map, &map->node->pairs[i], &context, &values);
        DefaultHeader header = {.values = field_plan_finish(&values, &source->arena),
                                .reads = variables_uses_since(variables, uses)};
        if (header.values.count)
            VECTOR_PUSH(&source->defaults->headers, header);
    }
}

static void read_auth(const Site *site, const Entry *headers) {
    Source *source = site->source;
    const Variables *variables = &source->load->variables;
    size_t uses = variables->uses.count;
    FieldPlan *field = ARENA_NEW(source->load->arena, FieldPlan);
    if (auth_plan_read(site, headers, &context, field))
        VECTOR_PUSH(
            &source->defaults->headers,
            (DefaultHeader){.values = {field, 1}, .reads = variables_uses_since(variables, uses)});
}

void defaults_read(Source *source, const Site *map) {
    Load *load = source->load;
    Defaults *defaults = source->defaults = ARENA_NEW(&source->arena, Defaults);
    Entries entries = {0};
    if (map)
        section_read(map, &format_defaults, &entries);
    defaults->timeout =
        section_number_or(&entries.at[DEFAULTS_TIMEOUT], load->options->default_timeout);
    defaults->has_base_url = entries.at[DEFAULTS_BASE_URL].valid;
    size_t uses = load->variables.uses.count;
    if (defaults->has_base_url)
        defaults->base_url =
            request_plan_read_url(&entries.at[DEFAULTS_BASE_URL].site, &context, NULL);
    defaults->base_url_reads = variables_uses_since(&load->variables, uses);
    defaults->base_url_reads_task = edge_is_in(load, defaults->base_url_reads);
    if (entries.at[DEFAULTS_HEADERS].valid)
        read_headers(&entries.at[DEFAULTS_HEADERS].site);
    if (entries.at[DEFAULTS_AUTH].valid)
        read_auth(&entries.at[DEFAULTS_AUTH].site, &entries.at[DEFAULTS_HEADERS]);
}

Nanos defaults_timeout(const Source *source) {
    return source->defaults->timeout;
}

const Template *defaults_offer_base_url(const Source *source) {
    return source->defaults->base_url_reads_task ? NULL : source->defaults->base_url;
}

const Template *defaults_require_base_url(const Site *url, uint32_t task) {
    Defaults *defaults = url->source->defaults;
    if (!defaults->has_base_url && !site_lost(url, "defaults") && !site_lost(url, "baseUrl"))
        site_error(
            url,
            "a url that starts with / needs defaults.baseUrl; set that, or write the whole URL");
    if (defaults->base_url_reads_task)
        VECTOR_PUSH(&defaults->base_url_users, (BaseUrlUser){site_keep(url), task});
    return defaults->base_url;
}

static void link_base_url(Source *source) {
    const Defaults *defaults = source->defaults;
    const bool *exempt = edge_find_ancestors(source, defaults->base_url_reads);
    for (size_t i = 0; exempt && i < defaults->base_url_users.count; i++) {
        const BaseUrlUser *user = &defaults->base_url_users.items[i];
        if (exempt[user->task - source->first_task])
            site_error(&user->url, "defaults.baseUrl reads this task or one that needs it, so it "
                                   "does not apply here; write the whole URL");
        else
            edge_add_reads(source->load, user->task, defaults->base_url_reads);
    }
}

static bool applies(const DefaultHeader *header, size_t task_in_file, const RequestPlan *request) {
    Slice name = header->values.items[0].name;
    bool is_multipart = request->body && request->body->kind == BODY_MULTIPART;
    return !(header->exempt && header->exempt[task_in_file]) &&
           !(is_multipart && slice_equal_caseless(name, SLICE("Content-Type"))) &&
           !field_plan_has_header(request->headers, name);
}

// Ancestors are found afresh for each default, since the one before may have added edges.
static void link_header(Source *source, DefaultHeader *header) {
    Load *load = source->load;
    header->exempt = edge_find_ancestors(source, header->reads);
    for (uint32_t task = source->first_task; header->exempt && task < load->tasks.count; task++) {
        const TaskDraft *draft = &load->tasks.items[task];
        bool is_used = false;
        for (size_t i = 0; i < draft->task.step_count; i++)
            is_used |= applies(header, task - source->first_task, &draft->steps[i].request);
        if (is_used)
            edge_add_reads(load, task, header->reads);
    }
}

static void append_fields(FieldPlanList *list, FieldPlans fields) {
    for (size_t i = 0; i < fields.count; i++)
        VECTOR_PUSH(list, fields.items[i]);
}

static bool is_same(const FieldPlanList *list, FieldPlans fields) {
    bool same = list->count == fields.count;
    for (size_t i = 0; same && i < fields.count; i++)
        same = list->items[i].value == fields.items[i].value &&
               list->items[i].auth == fields.items[i].auth &&
               slice_equal(list->items[i].name, fields.items[i].name);
    return same;
}

static void merge_headers(Source *source) {
    const Defaults *defaults = source->defaults;
    Load *load = source->load;
    FieldPlanList merged = {0};
    FieldPlans last = {0}; // most steps have the same headers as the step before, and share them
    for (size_t task = source->first_task; task < load->tasks.count; task++) {
        const TaskDraft *draft = &load->tasks.items[task];
        for (size_t step = 0; step < draft->task.step_count; step++) {
            RequestPlan *request = &draft->steps[step].request;
            merged.count = 0;
            append_fields(&merged, request->headers);
            for (size_t i = 0; i < defaults->headers.count; i++) {
                if (applies(&defaults->headers.items[i], task - source->first_task, request))
                    append_fields(&merged, defaults->headers.items[i].values);
            }
            if (!is_same(&merged, last))
                last = (FieldPlans){ARENA_COPY_ARRAY(load->arena, merged.items, merged.count),
                                    merged.count};
            request->headers = last;
        }
    }
    VECTOR_FREE(&merged);
}

void defaults_apply(Source *source) {
    Defaults *defaults = source->defaults;
    link_base_url(source);
    for (size_t i = 0; i < defaults->headers.count; i++)
        link_header(source, &defaults->headers.items[i]);
    merge_headers(source);
    VECTOR_FREE(&defaults->base_url_users);
    VECTOR_FREE(&defaults->headers);
}
