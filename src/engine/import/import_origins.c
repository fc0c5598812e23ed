#include "import/import_origins.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "kinds/http/url.h"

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
