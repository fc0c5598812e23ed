#include "import/import_url_values.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "kinds/http/load/url_plan.h"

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

static void check_url(Values *values, const ImportStep *step, Slice method, Arena *arena) {
    const Template *template = compile(values, step->url, TEXT_IN_URL);
    const Evaluation evaluation = {.scope = &values->scope, .arena = arena};
    TemplateUrl url;
    if (template && template_url(template, &evaluation, &url, &(Error){0}) && url.culprit &&
        !url_check_rendered(&url, method, arena, &(Error){0}))
        require_value(values->plan, url.culprit);
}

static void check_field(Values *values, Slice text, Slice method, Arena *arena) {
    const Template *template = compile(values, text, TEXT_IN_VALUE);
    const Evaluation evaluation = {.scope = &values->scope, .arena = arena};
    Texts texts;
    if (template && template_texts(template, &evaluation, &texts, &(Error){0}) &&
        !url_check_query_field(template, texts, method, arena, &(Error){0}))
        require_value(values->plan, template->parts[0].expr);
}

void import_url_values_check(ImportPlan *plan, const ImportStep *step) {
    static const LazyType env_type = {.field = find_value, .keys = list_no_names};
    Arena arena = {0};
    Values values = {{.lookup = look_up}, {&env_type}, plan, expr_compiler_new(&arena), 0};
    Slice method = step->method.len ? step->method : SLICE("GET");
    if (!import_text_is_literal(plan, step->url))
        check_url(&values, step, method, &arena);
    for (size_t i = 0; i < step->query.count; i++) {
        values.expansions = 0;
        if (!import_text_is_literal(plan, step->query.items[i].value))
            check_field(&values, step->query.items[i].value, method, &arena);
    }
    expr_compiler_free(values.compiler);
    arena_free(&arena);
}
