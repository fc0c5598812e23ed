#include "import/openapi/openapi_import.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "import/openapi/contract_link.h"
#include "import/openapi/parameters.h"
#include "import/openapi/payload.h"
#include "import/openapi/security.h"
#include "import/openapi/success.h"
#include "kinds/http/url.h"

typedef struct {
    Slice path;
    OpenApiPart item;
    size_t first_task;
} PathItem;

// Empty where the owner names no server. One that has no host must be given before a run.
static Slice server_of(Draft *draft, OpenApiPart owner) {
    ImportPlan *plan = draft->plan;
    Value servers = openapi_part_field(owner, SLICE("servers")).value;
    bool has_one = servers.kind == VALUE_LIST && servers.len;
    if (!has_one && owner.value.members != draft->document.root.value.members)
        return SLICE("");
    Slice text = has_one ? openapi_server_url(servers.items[0], &plan->arena) : SLICE("");
    text = slice_take(text, text.len - slice_ends_with(text, SLICE("/")));
    if (url_split(text, &(Url){0}))
        return text;
    if (slice_starts_with(text, SLICE("//")))
        return import_text_join(plan, SLICE("https:"), text);
    TableSlot *slot = table_find_or_add(&draft->variables, text);
    if (!slot->pointer)
        slot->pointer = import_env_missing(
            plan, SLICE("baseUrl"), "the document names no host; give your server's URL%s%.*s",
            text.len ? ", ending in " : "", SLICE_ARG(text));
    return ((const ImportVariable *)slot->pointer)->text;
}

static void set_base_url(Draft *draft) {
    ImportPlan *plan = draft->plan;
    Slice server = server_of(draft, draft->document.root);
    plan->base_url = import_text_is_literal(plan, server)
                         ? import_env_add(plan, SLICE("baseUrl"), value_string(server))->text
                         : server;
}

static ImportTask *add_task(Draft *draft, Slice path, const char *method, OpenApiPart operation) {
    ImportPlan *plan = draft->plan;
    Slice title = draft_text(operation, "operationId"), summary = draft_text(operation, "summary");
    ImportTask *task = import_plan_add_task(
        plan, title.len ? title : arena_format(&plan->arena, "%s %.*s", method, SLICE_ARG(path)));
    if (summary.len)
        import_plan_comment(plan, &task->notes, summary);
    Value tags = openapi_part_field(operation, SLICE("tags")).value;
    for (size_t i = 0; tags.kind == VALUE_LIST && i < tags.len; i++)
        if (tags.items[i].kind == VALUE_STRING)
            IMPORT_PUSH(plan, &task->tags, value_text(tags.items[i]));
    if (value_equal(openapi_part_field(operation, SLICE("deprecated")).value, value_boolean(true)))
        IMPORT_PUSH(plan, &task->tags, SLICE("deprecated"));
    return task;
}

static bool fill_step(Draft *draft, const PathItem *path, OpenApiPart operation) {
    ImportStep *step = draft->step;
    bool takes_body = !slice_is(step->method, "GET") && !slice_is(step->method, "HEAD");
    if (!parameters_add(draft, path->path, path->item, operation) ||
        (takes_body && !payload_add(draft, operation)) || !security_add(draft, operation) ||
        !success_expect(draft, operation))
        return false;
    if (draft->cookies.len)
        draft_add_field(
            draft, SLICE("header"),
            (Field){SLICE("Cookie"), buffer_finish(&draft->cookies, &draft->plan->arena)});
    Slice server = server_of(draft, operation);
    server = server.len ? server : server_of(draft, path->item);
    step->url = import_text_join(draft->plan, server, step->url);
    return true;
}

// A DELETE waits for the path's other operations, whose subject it would take away.
static bool add_operations(Draft *draft, const PathItem *path, bool deletes) {
    ImportPlan *plan = draft->plan;
    for (size_t i = 0; i < path->item.value.len; i++) {
        const char *method = openapi_method(path->item.value.members[i].key);
        if (!method || (strcmp(method, "DELETE") == 0) != deletes)
            continue;
        OpenApiPart operation = openapi_part_at(path->item, i);
        if (!draft_resolve(draft, &operation))
            return false;
        ImportTask *task = add_task(draft, path->path, method, operation);
        for (size_t other = path->first_task; deletes && other + 1 < plan->tasks.count; other++)
            IMPORT_PUSH(plan, &task->needs, plan->tasks.items[other]->name);
        draft->step = import_plan_add_step(plan, task);
        draft->step->method = slice_of(method);
        if (!fill_step(draft, path, operation))
            return false;
    }
    return true;
}

static bool add_paths(Draft *draft) {
    const OpenApiDocument *document = &draft->document;
    OpenApiPart paths = openapi_part_field(document->root, SLICE("paths"));
    bool added = openapi_document_expect(document, paths, VALUE_OBJECT, "\"paths\"", draft->error);
    for (size_t i = 0; added && i < paths.value.len; i++) {
        PathItem path = {paths.value.members[i].key, openapi_part_at(paths, i),
                         draft->plan->tasks.count};
        if (slice_starts_with(path.path, SLICE("x-")) || path.item.value.kind == VALUE_NIL)
            continue;
        if (!slice_starts_with(path.path, SLICE("/")))
            path.path = import_text_join(draft->plan, SLICE("/"), path.path);
        added =
            draft_resolve(draft, &path.item) &&
            openapi_document_expect(document, path.item, VALUE_OBJECT, "a path", draft->error) &&
            add_operations(draft, &path, false) && add_operations(draft, &path, true);
    }
    return added;
}

bool openapi_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    Draft draft = {plan, .error = error};
    if (!openapi_document_adopt(input->path, input->document, &plan->arena, &draft.document, error))
        return false;
    plan->name = draft_text(openapi_part_field(draft.document.root, SLICE("info")), "title");
    import_plan_comment(
        plan, &plan->notes,
        SLICE("This calls every operation, also those that change or delete data."));
    set_base_url(&draft);
    bool added = add_paths(&draft);
    if (openapi_part_field(draft.document.root, SLICE("webhooks")).value.len)
        import_plan_comment(plan, &plan->notes,
                            SLICE("Webhooks are left out, since the server sends those."));
    if (added)
        contract_link(plan, input);
    table_free(&draft.variables);
    buffer_free(&draft.cookies);
    return added;
}
