#include "import/openapi/openapi_import.h"

#include "import/core/import_text.h"
#include "import/openapi/request_parts.h"
#include "kinds/http/url.h"
#include "openapi/contract.h"

// The `openapi` key of an imported plan.

// Switches the contract on, or leaves a TODO that says why a plan could not load it.
static void link_contract(ImportPlan *plan, const ImportInput *input) {
    Arena scratch = {0};
    Error error = {0};
    if (!input->path.len)
        import_plan_todo(plan, &plan->notes,
                         "save the document, and check responses against it with `openapi: FILE`");
    else if (contract_load(input->path, input->path, true, &scratch, &error))
        plan->openapi = import_path_from_plan(plan, input->path);
    else
        import_plan_todo(plan, &plan->notes,
                         "mend the document, and then add `openapi: %.*s`\n%.*s:%u: %.*s",
                         SLICE_ARG(import_path_from_plan(plan, input->path)), SLICE_ARG(error.file),
                         error.line, SLICE_ARG(error.message));
    arena_free(&scratch);
}

// The credentials that an operation asks for, each as a secret named after its scheme.

typedef enum { SCHEME_OTHER, SCHEME_API_KEY, SCHEME_BASIC, SCHEME_BEARER } SchemeKind;

static OpenApiPart scheme_named(const StepBuilder *builder, Slice name) {
    OpenApiPart components = openapi_part_field(builder->document.root, SLICE("components"));
    return openapi_part_field(openapi_part_field(components, SLICE("securitySchemes")), name);
}

static SchemeKind kind_of(OpenApiPart scheme) {
    Slice type = step_builder_text(scheme, "type"), http = step_builder_text(scheme, "scheme");
    if (slice_is(type, "apiKey") && step_builder_text(scheme, "name").len)
        return SCHEME_API_KEY;
    if (slice_is(type, "oauth2") || slice_is(type, "openIdConnect") ||
        slice_is_caseless(http, "bearer"))
        return SCHEME_BEARER;
    return slice_is_caseless(http, "basic") ? SCHEME_BASIC : SCHEME_OTHER;
}

static Slice secret(StepBuilder *builder, Slice scheme, const char *part) {
    bool says_so = strcasestr(arena_copy(&builder->plan->arena, scheme).data, part);
    Slice name =
        arena_format(&builder->plan->arena, "%.*s %s", SLICE_ARG(scheme), says_so ? "" : part);
    return step_builder_variable(builder, name, (Value){0});
}

static void add_scheme(StepBuilder *builder, Slice name, OpenApiPart scheme) {
    ImportAuth *auth = &builder->step->auth;
    SchemeKind kind = kind_of(scheme);
    if (kind == SCHEME_API_KEY) {
        Field field = {step_builder_text(scheme, "name"), secret(builder, name, "key")};
        Slice location = step_builder_text(scheme, "in");
        if (!slice_is(location, "cookie"))
            import_plan_remove_header(slice_is(location, "header") ? &builder->step->headers
                                                                   : &builder->step->query,
                                      field.name);
        step_builder_add_field(builder, location, field);
    } else if (kind == SCHEME_OTHER || auth->kind) {
        import_plan_todo(builder->plan, &builder->step->notes,
                         "add the credentials of the security scheme %.*s", SLICE_ARG(name));
    } else if (kind == SCHEME_BASIC) {
        *auth = (ImportAuth){IMPORT_AUTH_BASIC, .user = secret(builder, name, "user")};
        auth->secret = secret(builder, name, "password");
    } else {
        *auth = (ImportAuth){IMPORT_AUTH_BEARER, .secret = secret(builder, name, "token")};
    }
}

static bool can_meet(StepBuilder *builder, Value requirement) {
    bool can = requirement.kind == VALUE_OBJECT && requirement.len;
    for (size_t i = 0; can && i < requirement.len; i++) {
        OpenApiPart scheme = scheme_named(builder, requirement.members[i].key);
        can = step_builder_resolve(builder, &scheme) && kind_of(scheme) != SCHEME_OTHER;
    }
    return can;
}

// Of its alternatives, the first that a plan can meet.
static bool security_add(StepBuilder *builder, OpenApiPart operation) {
    Value choices = openapi_part_field(operation, SLICE("security")).value;
    if (choices.kind != VALUE_LIST)
        choices = openapi_part_field(builder->document.root, SLICE("security")).value;
    if (choices.kind != VALUE_LIST || !choices.len)
        return true;
    size_t first = 0;
    while (first < choices.len && !can_meet(builder, choices.items[first]))
        first++;
    Value chosen = choices.items[first % choices.len];
    for (size_t i = 0; chosen.kind == VALUE_OBJECT && i < chosen.len; i++) {
        OpenApiPart scheme = scheme_named(builder, chosen.members[i].key);
        if (!step_builder_resolve(builder, &scheme))
            return false;
        add_scheme(builder, chosen.members[i].key, scheme);
    }
    return true;
}

// The response that an operation gives when all is well.

static bool ask_for_json(StepBuilder *builder, OpenApiPart response) {
    if (!step_builder_resolve(builder, &response))
        return false;
    Value content = openapi_part_field(response, SLICE("content")).value;
    for (size_t i = 0; content.kind == VALUE_OBJECT && content.len > 1 && i < content.len; i++) {
        if (payload_is_json(content.members[i].key)) {
            step_builder_add_field(builder, SLICE("header"),
                                   (Field){SLICE("Accept"), content.members[i].key});
            break;
        }
    }
    return true;
}

static bool is_in_class(Slice key, char digit) {
    return key.len == 3 && key.data[0] == digit;
}

// The position of the first response whose status starts with the digit, or the count of them all.
static size_t first_of_class(Value responses, char digit) {
    size_t first = 0;
    while (first < responses.len && !is_in_class(responses.members[first].key, digit))
        first++;
    return first;
}

static Slice any_of_class(char digit, Arena *arena) {
    return arena_format(arena, "status >= %c00 and status < %c00", digit, digit + 1);
}

static Slice declared_of_class(Value responses, char digit, Arena *arena) {
    Buffer codes = {0};
    bool has_range = false;
    for (size_t i = 0; i < responses.len; i++) {
        Slice key = responses.members[i].key;
        if (!is_in_class(key, digit))
            continue;
        has_range |= !slice_to_unsigned(key, UINT16_MAX, &(uint64_t){0});
        buffer_format(&codes, "%s%.*s", codes.len ? ", " : "", SLICE_ARG(key));
    }
    Slice list = buffer_finish(&codes, arena);
    return has_range
               ? any_of_class(digit, arena)
               : arena_format(arena, list.len == 3 ? "status == %s" : "status in [%s]", list.data);
}

// Asserts its status, and asks for JSON where that is one of several media types.
static bool success_expect(StepBuilder *builder, OpenApiPart operation) {
    ImportPlan *plan = builder->plan;
    OpenApiPart responses = openapi_part_field(operation, SLICE("responses"));
    Value all = responses.value.kind == VALUE_OBJECT ? responses.value : (Value){0};
    for (const char *digit = "23"; *digit; digit++) {
        size_t first = first_of_class(all, *digit);
        if (first < all.len) {
            import_plan_assert(plan, builder->step, declared_of_class(all, *digit, &plan->arena));
            return ask_for_json(builder, openapi_part_at(responses, first));
        }
    }
    OpenApiPart otherwise = openapi_part_field(responses, SLICE("default"));
    if (all.len && !otherwise.value.kind)
        import_plan_todo(plan, &builder->step->notes,
                         "the document declares no success here, so the contract fails on one");
    import_plan_assert(plan, builder->step, any_of_class('2', &plan->arena));
    return ask_for_json(builder, otherwise);
}

typedef struct {
    Slice path;
    OpenApiPart item;
    size_t first_task;
} PathItem;

// Empty where the owner names no server. One that has no host must be given before a run.
static Slice server_of(StepBuilder *builder, OpenApiPart owner) {
    ImportPlan *plan = builder->plan;
    Value servers = openapi_part_field(owner, SLICE("servers")).value;
    bool has_one = servers.kind == VALUE_LIST && servers.len;
    if (!has_one && owner.value.members != builder->document.root.value.members)
        return SLICE("");
    Slice text = has_one ? openapi_server_url(servers.items[0], &plan->arena) : SLICE("");
    text = slice_take(text, text.len - slice_ends_with(text, SLICE("/")));
    if (url_split(text, &(Url){0}))
        return text;
    if (slice_starts_with(text, SLICE("//")))
        return import_text_join(plan, SLICE("https:"), text);
    TableSlot *slot = table_find_or_add(&builder->variables, text);
    if (!slot->pointer)
        slot->pointer = import_env_missing(
            plan, SLICE("baseUrl"), "the document names no host; give your server's URL%s%.*s",
            text.len ? ", ending in " : "", SLICE_ARG(text));
    return ((const ImportVariable *)slot->pointer)->text;
}

static void set_base_url(StepBuilder *builder) {
    ImportPlan *plan = builder->plan;
    Slice server = server_of(builder, builder->document.root);
    plan->base_url = import_text_is_literal(plan, server)
                         ? import_env_add(plan, SLICE("baseUrl"), value_string(server))->text
                         : server;
}

static ImportTask *add_task(StepBuilder *builder, Slice path, const char *method,
                            OpenApiPart operation) {
    ImportPlan *plan = builder->plan;
    Slice title = step_builder_text(operation, "operationId"),
          summary = step_builder_text(operation, "summary");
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

static bool fill_step(StepBuilder *builder, const PathItem *path, OpenApiPart operation) {
    ImportStep *step = builder->step;
    bool takes_body = !slice_is(step->method, "GET") && !slice_is(step->method, "HEAD");
    if (!parameters_add(builder, path->path, path->item, operation) ||
        (takes_body && !payload_add(builder, operation)) || !security_add(builder, operation) ||
        !success_expect(builder, operation))
        return false;
    if (builder->cookies.len)
        step_builder_add_field(
            builder, SLICE("header"),
            (Field){SLICE("Cookie"), buffer_finish(&builder->cookies, &builder->plan->arena)});
    Slice server = server_of(builder, operation);
    server = server.len ? server : server_of(builder, path->item);
    step->url = import_text_join(builder->plan, server, step->url);
    return true;
}

// A DELETE waits for the path's other operations, whose subject it would take away.
static bool add_operations(StepBuilder *builder, const PathItem *path, bool deletes) {
    ImportPlan *plan = builder->plan;
    for (size_t i = 0; i < path->item.value.len; i++) {
        const char *method = openapi_method(path->item.value.members[i].key);
        if (!method || (strcmp(method, "DELETE") == 0) != deletes)
            continue;
        OpenApiPart operation = openapi_part_at(path->item, i);
        if (!step_builder_resolve(builder, &operation))
            return false;
        ImportTask *task = add_task(builder, path->path, method, operation);
        for (size_t other = path->first_task; deletes && other + 1 < plan->tasks.count; other++)
            IMPORT_PUSH(plan, &task->needs, plan->tasks.items[other]->name);
        builder->step = import_plan_add_step(plan, task);
        builder->step->method = slice_of(method);
        if (!fill_step(builder, path, operation))
            return false;
    }
    return true;
}

static bool add_paths(StepBuilder *builder) {
    const OpenApiDocument *document = &builder->document;
    OpenApiPart paths = openapi_part_field(document->root, SLICE("paths"));
    bool added =
        openapi_document_expect(document, paths, VALUE_OBJECT, "\"paths\"", builder->error);
    for (size_t i = 0; added && i < paths.value.len; i++) {
        PathItem path = {paths.value.members[i].key, openapi_part_at(paths, i),
                         builder->plan->tasks.count};
        if (slice_starts_with(path.path, SLICE("x-")) || path.item.value.kind == VALUE_NIL)
            continue;
        if (!slice_starts_with(path.path, SLICE("/")))
            path.path = import_text_join(builder->plan, SLICE("/"), path.path);
        added =
            step_builder_resolve(builder, &path.item) &&
            openapi_document_expect(document, path.item, VALUE_OBJECT, "a path", builder->error) &&
            add_operations(builder, &path, false) && add_operations(builder, &path, true);
    }
    return added;
}

bool openapi_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    StepBuilder builder = {plan, .error = error};
    if (!openapi_document_adopt(input->path, input->document, &plan->arena, &builder.document,
                                error))
        return false;
    plan->name =
        step_builder_text(openapi_part_field(builder.document.root, SLICE("info")), "title");
    import_plan_comment(
        plan, &plan->notes,
        SLICE("This calls every operation, also those that change or delete data."));
    set_base_url(&builder);
    bool added = add_paths(&builder);
    if (openapi_part_field(builder.document.root, SLICE("webhooks")).value.len)
        import_plan_comment(plan, &plan->notes,
                            SLICE("Webhooks are left out, since the server sends those."));
    if (added)
        link_contract(plan, input);
    table_free(&builder.variables);
    buffer_free(&builder.cookies);
    return added;
}
