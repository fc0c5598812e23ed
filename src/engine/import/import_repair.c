#include "import/import_repair.h"

#include "base/text.h"
#include "expr/template.h"
#include "import/import_auth.h"
#include "import/import_body.h"
#include "import/import_env.h"
#include "import/import_name.h"
#include "import/import_text.h"
#include "import/import_url_values.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "value/json.h"

// As the loader does where no template reads a name, as with uuid().
static bool render_url(const ImportPlan *plan, Slice url, Arena *arena, Slice *rendered) {
    Buffer source = {0};
    import_text_write(&source, plan, url, TEXT_IN_URL);
    ExprCompiler *compiler = expr_compiler_new(arena);
    const Template *template =
        template_compile(compiler, buffer_finish(&source, arena), SLICE(""), &(Error){0});
    expr_compiler_free(compiler);
    for (size_t i = 0; template && i < template->part_count; i++) {
        if (template->parts[i].expr && expr_facts(template->parts[i].expr)->names)
            return false;
    }
    TemplateUrl result;
    if (!template || !template_url(template, &(Evaluation){.arena = arena}, &result, &(Error){0}))
        return false;
    *rendered = result.text;
    return true;
}

static bool check_open_url(ImportPlan *plan, Slice url, Error *error) {
    Arena arena = {0};
    Slice rendered;
    bool is_sound = !render_url(plan, import_env_expand(plan, url), &arena, &rendered) ||
                    request_check_url(rendered, &arena, &(Error){0});
    arena_free(&arena);
    return is_sound ||
           error_set(error, &plan->arena, "\"%.*s\" does not make a URL", SLICE_ARG(url));
}

static bool check_url(ImportPlan *plan, Slice url, Error *error) {
    Slice rest = import_env_expand(plan, url);
    ImportPiece start = import_text_next(plan, &rest);
    Url parts;
    bool has_origin = url_split(start.literal, &parts) && (parts.path.len || parts.query.data);
    if (start.expression.len && !has_origin && request_may_start_url(start.literal))
        return check_open_url(plan, url, error);
    return request_check_url(start.literal, &plan->arena, error);
}

static Slice repair_url(ImportPlan *plan, Slice url) {
    Error error = {0};
    if (check_url(plan, url, &error))
        return url;
    return import_env_missing(plan, SLICE("url"), "%.*s", SLICE_ARG(error.message))->text;
}

static void repair_method(ImportPlan *plan, ImportStep *step) {
    Slice method = step->method.len ? import_env_expand(plan, step->method) : SLICE("GET");
    Slice upper = text_upper(method, &plan->arena);
    bool is_valid = request_is_method(upper);
    step->method = is_valid ? upper : SLICE("GET");
    if (!is_valid) {
        import_plan_loss(plan, step, "vero cannot send the method \"%.*s\"; write another",
                         SLICE_ARG(method));
        step->url =
            import_env_missing(plan, SLICE("url"), "set the method of the request to %.*s first",
                               SLICE_ARG(step->url))
                ->text;
    } else if (!slice_equal(method, step->method)) {
        import_plan_todo(plan, &step->notes, "the method was \"%.*s\"; vero sends it in upper case",
                         SLICE_ARG(method));
    }
}

static bool keeps_header(ImportPlan *plan, Field header, ImportNotes *notes) {
    if (slice_is_caseless(header.name, "Content-Length"))
        return false;
    Error error = {0};
    if (!import_text_is_literal(plan, header.name))
        import_plan_todo(plan, notes, "the header %.*s is not sent: a name cannot be a template",
                         SLICE_ARG(header.name));
    else if (!request_check_header(header.name, header.value, &plan->arena, &error))
        import_plan_todo(plan, notes, "left out: %.*s", SLICE_ARG(error.message));
    else
        return true;
    return false;
}

static void repair_headers(ImportPlan *plan, ImportFields *headers, ImportNotes *notes) {
    size_t kept = 0;
    for (size_t i = 0; i < headers->count; i++) {
        Field header = headers->items[i];
        if (keeps_header(plan, header, notes))
            headers->items[kept++] =
                (Field){header.name, header.value.len ? slice_trim(header.value) : header.value};
    }
    headers->count = kept;
}

static void repair_query(ImportPlan *plan, ImportStep *step) {
    for (size_t i = 0; i < step->query.count; i++) {
        if (import_body_is_key(plan, step->query.items[i].name))
            continue;
        Slice joint = slice_contains(step->url, SLICE("?")) ? SLICE("&") : SLICE("?");
        step->url = import_text_join(plan, import_text_join(plan, step->url, joint),
                                     import_body_encode(plan, &step->query));
        step->query.count = 0;
    }
}

static void repair_step(ImportPlan *plan, ImportStep *step) {
    step->url = slice_take(step->url, slice_find(step->url, SLICE("#")));
    repair_headers(plan, &step->headers, &step->notes);
    step->url = import_auth_from_url(plan, step->url, &step->headers, &step->auth);
    import_auth_settle(plan, &step->headers, &step->auth, &step->notes);
    repair_method(plan, step);
    repair_query(plan, step);
    if (!plan->base_url.len || !slice_starts_with(import_env_expand(plan, step->url), SLICE("/")))
        step->url = repair_url(plan, step->url);
    import_url_values_check(plan, step);
    import_body_settle(plan, step);
    bool asserts = false;
    for (size_t i = 0; i < step->assertions.count; i++)
        asserts |= step->assertions.items[i].expression.len > 0;
    if (!asserts)
        import_plan_assert(plan, step, SLICE("status < 400"));
}

static void repair_tags(ImportPlan *plan, ImportNames *tags) {
    Table seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < tags->count; i++) {
        Slice tag = import_name_make(plan, tags->items[i], NAME_KEBAB, "");
        if (tag.len && !table_find(&seen, tag)) {
            table_add(&seen, tag);
            tags->items[kept++] = tag;
        }
    }
    tags->count = kept;
    table_free(&seen);
}

static void repair_variable(ImportPlan *plan, ImportVariable *variable) {
    if (import_body_is_writable(plan, variable->value))
        return;
    Buffer text = {0};
    json_write(&text, variable->value);
    variable->value = value_string(buffer_finish(&text, &plan->arena));
}

void import_repair(ImportPlan *plan) {
    if (!import_body_is_key(plan, plan->name))
        plan->name = import_name_make(plan, plan->name, NAME_KEBAB, "");
    for (size_t i = 0; i < plan->env.count; i++)
        repair_variable(plan, plan->env.items[i]);
    repair_headers(plan, &plan->headers, &plan->notes);
    plan->base_url = import_auth_from_url(plan, plan->base_url, &plan->headers, &plan->auth);
    import_auth_settle(plan, &plan->headers, &plan->auth, &plan->notes);
    if (plan->base_url.len)
        plan->base_url = repair_url(plan, plan->base_url);
    for (size_t i = 0; i < plan->tasks.count; i++) {
        ImportTask *task = plan->tasks.items[i];
        repair_tags(plan, &task->tags);
        for (size_t j = 0; j < task->steps.count; j++)
            repair_step(plan, task->steps.items[j]);
    }
}
