#include "plan/compile.h"

#include "base/text.h"
#include "plan/lint.h"
#include "plan/yaml_trap.h"

enum { MAX_SOURCE_SHOWN = 120 };

// A fault in a schema has a place of its own.
static bool report_elsewhere(const Site *site, const Error *error) {
    if (error->file.len && error->line)
        site_error(site, "%.*s:%u: %.*s", SLICE_ARG(error->file), error->line,
                   SLICE_ARG(error->message));
    else if (error->file.len)
        site_error(site, "%.*s: %.*s", SLICE_ARG(error->file), SLICE_ARG(error->message));
    return error->file.len > 0;
}

static void report_expression(const Site *site, Slice text, const Error *error) {
    if (report_elsewhere(site, error))
        return;
    Slice shown = text_cut(slice_trim(text), MAX_SOURCE_SHOWN);
    site_error(site, "column %u of `%.*s%s`: %.*s", error->column, SLICE_ARG(shown),
               slice_trim(text).len > shown.len ? "…" : "", SLICE_ARG(error->message));
}

const Expr *compile_expression(const Site *site, const Context *context) {
    Source *source = site->source;
    const char *trap = yaml_trap_in_expression(site->node, source->text);
    Slice text = {0};
    Error error = {0};
    const Expr *expr = NULL;
    if (trap)
        site_error(site, "%s", trap);
    else if (site_text(site, "an expression", &text) &&
             !(expr = expr_compile(source->load->compiler, text, source->directory, &error)))
        report_expression(site, text, &error);
    source->load->uses_unsure |= !expr;
    if (!expr || !usage_check(site, context, expr))
        return NULL;
    lint_expression(site, expr);
    return expr;
}

const Expr *compile_condition(const Site *site, const Context *context) {
    const Expr *expr = compile_expression(site, context);
    if (!expr || !expr_facts(expr)->never_boolean)
        return expr;
    site_error(site, "must yield true or false, and `%.*s` never does; compare it with == or !=",
               SLICE_ARG(slice_trim(expr_facts(expr)->source)));
    return NULL;
}

// The first {{name}} that is a variable as Postman, Bruno and Hurl write them; else empty.
static Slice find_bare_name(Slice text) {
    for (size_t at; (at = slice_find(text, SLICE("{{"))) != SLICE_NOT_FOUND;) {
        text = slice_skip(text, at + 2);
        Slice name = slice_trim(slice_take(text, slice_find(text, SLICE("}}"))));
        size_t len = 0;
        while (len < name.len &&
               (ascii_is_alnum(name.data[len]) || name.data[len] == '_' || name.data[len] == '-'))
            len++;
        if (len && len == name.len && ascii_is_letter(name.data[0]) &&
            name_find(name) == NAME_COUNT && slice_contains(text, SLICE("}}")))
            return name;
    }
    return (Slice){0};
}

// The template is not quoted, because its literal text may be a credential.
static void report_template(const Site *site, const Context *context, Slice text,
                            const Error *error) {
    if (report_elsewhere(site, error))
        return;
    Slice name = find_bare_name(text);
    if (name.len == 0 || !slice_contains(error->message, name)) {
        site_error(site, "column %u of the template: %.*s", error->column,
                   SLICE_ARG(error->message));
        return;
    }
    bool is_result =
        context->stage == STAGE_REQUEST &&
        variables_find(&site->source->load->variables, VARIABLE_RESULT, context->task, name);
    site_error(site,
               "unknown name \"%.*s\"; a variable is read through its source, as in {{ %s.%.*s }}",
               SLICE_ARG(name), is_result ? "results" : "env", SLICE_ARG(name));
}

// Steps repeat their URLs and headers. A table of all would cost a plan in which none repeat.
static const Template *compile_unless_recent(const Source *source, Slice text, Error *error) {
    Load *load = source->load;
    RecentTemplate *recent = &load->recent_templates[slice_hash(text, 0) % RECENT_TEMPLATES];
    if (!recent->template || recent->rank != source->rank || !slice_equal(recent->text, text))
        *recent = (RecentTemplate){
            source->rank, text, template_compile(load->compiler, text, source->directory, error)};
    return recent->template;
}

const Template *compile_text(const Site *site, const Context *context, Slice text) {
    Source *source = site->source;
    Error error = {0};
    const Template *template = compile_unless_recent(source, text, &error);
    if (!template) {
        report_template(site, context, text, &error);
        source->load->uses_unsure = true;
        return NULL;
    }
    bool valid = true;
    for (size_t i = 0; i < template->part_count; i++) {
        if (template->parts[i].expr)
            valid &= usage_check(site, context, template->parts[i].expr);
    }
    return valid ? template : NULL;
}

const Template *compile_template(const Site *site, const Context *context) {
    Slice text = {0};
    if (yaml_node_find(site->node, SLICE("secretRef")))
        site_error(
            site,
            "secretRef belongs in env; give it a name there, and read it here as {{ env.NAME }}");
    else if (site_text(site, "text", &text))
        return compile_text(site, context, text);
    site->source->load->uses_unsure = true;
    return NULL;
}
