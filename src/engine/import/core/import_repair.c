#include "import/core/import_repair.h"

#include "base/encoding.h"
#include "base/text.h"
#include "expr/template.h"
#include "import/core/import_body.h"
#include "import/core/import_text.h"
#include "kinds/http/auth.h"
#include "kinds/http/load/url_plan.h"
#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "value/json.h"

// The Authorization of an imported request.

// Moves a URL's user and password into `auth`, unless that or a header is set. Returns the rest.
static Slice import_auth_from_url(ImportPlan *plan, Slice url, const ImportFields *headers,
                                  ImportAuth *auth) {
    Url parts;
    if (!url_split(url, &parts) || !parts.userinfo.data)
        return url;
    if (parts.userinfo.len && auth->kind <= IMPORT_AUTH_NONE &&
        !import_plan_header(headers, "Authorization").data) {
        *auth = import_auth_basic(
            encoding_decode_percent(parts.userinfo, SPACE_AS_PERCENT, &plan->arena));
    }
    return url_join(&parts, &plan->arena);
}

static bool is_valid(ImportPlan *plan, AuthKind kind, size_t part, Slice text) {
    return auth_check_part(kind, part, text.len ? text : SLICE(""), &plan->arena, &(Error){0});
}

static bool can_load(ImportPlan *plan, const ImportAuth *auth) {
    if (auth->kind == IMPORT_AUTH_BASIC)
        return is_valid(plan, AUTH_BASIC, AUTH_USER, auth->user) &&
               is_valid(plan, AUTH_BASIC, AUTH_PASSWORD, auth->secret);
    return auth->kind != IMPORT_AUTH_AWS ||
           (is_valid(plan, AUTH_AWS_SIGV4, AUTH_REGION, auth->region) &&
            is_valid(plan, AUTH_AWS_SIGV4, AUTH_SERVICE, auth->service));
}

static ImportAuth read_basic(ImportPlan *plan, Slice token) {
    Buffer bytes = {0}, again = {0};
    bool is_read = import_text_is_literal(plan, token) && encoding_read_base64(&bytes, token);
    Slice pair = buffer_finish(&bytes, &plan->arena);
    encoding_write_base64(&again, pair);
    ImportAuth auth = import_auth_basic(pair);
    is_read = is_read && slice_equal(buffer_slice(&again), token) && auth.secret.data &&
              text_is_utf8(pair) && can_load(plan, &auth);
    buffer_free(&again);
    return is_read ? auth : (ImportAuth){0};
}

static ImportAuth read_header(ImportPlan *plan, Slice value) {
    Slice scheme = slice_split(&value, ' ');
    if (!value.len || value.data[0] == ' ')
        return (ImportAuth){0};
    if (slice_is(scheme, "Bearer"))
        return (ImportAuth){.kind = IMPORT_AUTH_BEARER, .secret = value};
    return slice_is(scheme, "Basic") ? read_basic(plan, value) : (ImportAuth){0};
}

static void ask_for(ImportPlan *plan, Slice *part, const char *name) {
    if (!slice_trim(*part).len)
        *part = import_env_external(plan, slice_of(name))->text;
}

// A header wins over `auth`, and a Bearer or Basic one becomes it. An `auth` that would not load
// becomes a TODO.
static void import_auth_repair(ImportPlan *plan, ImportFields *headers, ImportAuth *auth,
                               ImportNotes *notes) {
    size_t count = 0;
    for (size_t i = 0; i < headers->count; i++)
        count += slice_is_caseless(headers->items[i].name, "Authorization");
    if (count) {
        Slice value = import_plan_header(headers, "Authorization");
        *auth = count == 1 && value.len ? read_header(plan, value) : (ImportAuth){0};
    }
    if (count && auth->kind != IMPORT_AUTH_UNSET)
        import_plan_remove_header(headers, SLICE("Authorization"));
    if (!can_load(plan, auth)) {
        import_plan_todo(plan, notes, "add auth: %s",
                         auth->kind == IMPORT_AUTH_AWS
                             ? "its AWS signature lacks a valid region or service"
                             : "its Basic user has a colon, or it holds a line break");
        *auth = (ImportAuth){.kind = IMPORT_AUTH_NONE};
    } else if (auth->kind == IMPORT_AUTH_BEARER) {
        ask_for(plan, &auth->secret, "BEARER_TOKEN");
    } else if (auth->kind == IMPORT_AUTH_AWS) {
        ask_for(plan, &auth->user, "AWS_ACCESS_KEY_ID");
        ask_for(plan, &auth->secret, "AWS_SECRET_ACCESS_KEY");
    }
}

// The `env` values of an imported plan that vero would refuse in a URL, such as an empty id.

enum { MOST_EXPANSIONS = 64 };

// The plan's env, as a load would render it.
typedef struct {
    Scope scope;
    Lazy env;
    ImportPlan *plan;
    ExprCompiler *compiler;
    size_t expansions;
} Values;

static const Template *compile(const Values *values, Slice text, TextPlace place) {
    Buffer source = {0};
    import_text_write(&source, values->plan, text, place);
    const Template *template =
        template_compile(values->compiler, buffer_slice(&source), SLICE(""), &(Error){0});
    buffer_free(&source);
    return template;
}

static Value find_value(const Lazy *env, Slice name, Arena *arena) {
    Values *values = CONTAINER_OF(env, Values, env);
    const TableSlot *slot = table_find(&values->plan->variables, name);
    const ImportVariable *variable = slot ? slot->pointer : NULL;
    if (!variable || variable->missing.len || variable->secret_ref.len ||
        ++values->expansions > MOST_EXPANSIONS)
        return (Value){0};
    Value value = variable->value;
    if (value.kind != VALUE_STRING || import_text_is_literal(values->plan, value_text(value)))
        return value;
    const Template *template = compile(values, value_text(value), TEXT_IN_VALUE);
    const Evaluation evaluation = {.scope = &values->scope, .arena = arena};
    return template && template_value(template, &evaluation, &value, &(Error){0}) ? value
                                                                                  : (Value){0};
}

static Value list_no_names(const Lazy *env __attribute__((unused)),
                           Arena *arena __attribute__((unused))) {
    return value_list(NULL, 0);
}

static Value look_up(const Scope *scope, Name name, Arena *arena __attribute__((unused))) {
    return name == NAME_ENV ? value_lazy(&((const Values *)scope)->env) : (Value){0};
}

static void require_value(ImportPlan *plan, const Expr *culprit) {
    Slice source = expr_facts(culprit)->source;
    ImportVariable *variable = import_env_next_read(plan, &source);
    if (variable)
        variable->missing = SLICE("a part of a URL, which the source leaves empty, or gives as "
                                  "dots or with a #");
}

static void check_url_values(Values *values, const ImportStep *step, Slice method, Arena *arena) {
    const Template *template = compile(values, step->url, TEXT_IN_URL);
    const Evaluation evaluation = {.scope = &values->scope, .arena = arena};
    TemplateUrl url;
    if (template && template_url(template, &evaluation, &url, &(Error){0}) && url.culprit &&
        !url_check_rendered(&url, method, arena, &(Error){0}))
        require_value(values->plan, url.culprit);
}

static void check_field_values(Values *values, Slice text, Slice method, Arena *arena) {
    const Template *template = compile(values, text, TEXT_IN_VALUE);
    const Evaluation evaluation = {.scope = &values->scope, .arena = arena};
    Texts texts;
    if (template && template_texts(template, &evaluation, &texts, &(Error){0}) &&
        !url_check_query_field(template, texts, method, arena, &(Error){0}))
        require_value(values->plan, template->parts[0].expr);
}

// Makes each that the step's URL or query has a missing value, so that the plan still loads.
static void import_url_values_check(ImportPlan *plan, const ImportStep *step) {
    static const LazyType env_type = {.field = find_value, .keys = list_no_names};
    Arena arena = {0};
    Values values = {{.lookup = look_up}, {&env_type}, plan, expr_compiler_new(&arena), 0};
    Slice method = step->method.len ? step->method : SLICE("GET");
    if (!import_text_is_literal(plan, step->url))
        check_url_values(&values, step, method, &arena);
    for (size_t i = 0; i < step->query.count; i++) {
        values.expansions = 0;
        if (!import_text_is_literal(plan, step->query.items[i].value))
            check_field_values(&values, step->query.items[i].value, method, &arena);
    }
    expr_compiler_free(values.compiler);
    arena_free(&arena);
}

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
    import_auth_repair(plan, &step->headers, &step->auth, &step->notes);
    repair_method(plan, step);
    repair_query(plan, step);
    if (!plan->base_url.len || !slice_starts_with(import_env_expand(plan, step->url), SLICE("/")))
        step->url = repair_url(plan, step->url);
    import_url_values_check(plan, step);
    import_body_repair(plan, step);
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
    import_auth_repair(plan, &plan->headers, &plan->auth, &plan->notes);
    if (plan->base_url.len)
        plan->base_url = repair_url(plan, plan->base_url);
    for (size_t i = 0; i < plan->tasks.count; i++) {
        ImportTask *task = plan->tasks.items[i];
        repair_tags(plan, &task->tags);
        for (size_t j = 0; j < task->steps.count; j++)
            repair_step(plan, task->steps.items[j]);
    }
}
