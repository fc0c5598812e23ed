#include "plan/load/compile.h"

#include "base/text.h"
#include "plan/env/env.h"
#include "plan/format/yaml_trap.h"
#include "plan/load/fingerprint.h"
#include "plan/load/lint.h"
#include "plan/load/step_list.h"
#include "plan/problem.h"

typedef struct EarlyRead {
    Site site;
    const Variable *result;
    bool is_own; // a task reads itself, which only a login may
} EarlyRead;

static const NameSet single_response = NAMES_OF_RESPONSE | NAME_BIT(NAME_RESPONSE);
static const NameSet any_response = single_response | NAME_BIT(NAME_RESPONSES);

static bool repeats(const Context *context) {
    return step_mode_repeats(context->mode);
}

// An env value may be read in the midst of a step.
static const Frame *frame_of(const Site *site, const Context *context) {
    return context->stage >= STAGE_OVER ? site->source->load->frame : NULL;
}

static NameSet names_in_scope(const Site *site, const Context *context) {
    NameSet names = NAME_BIT(NAME_ENV) | NAME_BIT(NAME_RUN);
    if (context->stage >= STAGE_DEFAULTS)
        names |= NAME_BIT(NAME_TASKS);
    if (context->stage > STAGE_ROW &&
        (site->source->load->tasks.items[context->task].task.is_join ||
         site_is_broken(site, "each")))
        names |= NAME_BIT(NAME_ROW);
    if (context->stage >= STAGE_OVER)
        names |= NAME_BIT(NAME_RESULTS);
    const Frame *frame = frame_of(site, context);
    if (frame && frame->flow)
        names = (names | NAME_BIT(NAME_PARAMS)) & ~NAME_BIT(NAME_ROW);
    if (frame && (frame->returned || site_is_broken(site, "call")))
        names |= NAME_BIT(NAME_FLOW);
    bool may_repeat = repeats(context) || site_is_broken(site, "repeat");
    if (context->stage == STAGE_REQUEST && may_repeat)
        names |= NAME_BIT(NAME_REPEAT);
    if (context->stage == STAGE_REQUEST &&
        (context->has_previous || site_is_broken(site, "repeat")))
        names |= NAME_BIT(NAME_PREVIOUS);
    if (context->has_message)
        names |= single_response;
    if (context->stage == STAGE_WHILE)
        names |= any_response | NAME_BIT(NAME_REPEAT);
    if (context->stage == STAGE_RESPONSE)
        names |=
            (may_repeat ? NAME_BIT(NAME_RESPONSES) : 0) | (repeats(context) ? 0 : single_response);
    return names;
}

static bool report_out_of_scope(const Site *site, const Context *context, Name name) {
    const char *text = name_text(name);
    if (context->stage == STAGE_ENV)
        return site_error(
            site, "env is rendered before any task runs, so it can read only env and run, not %s",
            text);
    if (context->stage == STAGE_DEFAULTS)
        return site_error(
            site, "a default serves every step, so it can read only env, run and tasks, not %s",
            text);
    if (context->stage == STAGE_ROW)
        return site_error(site, "a row can read only env, run and tasks, not %s", text);
    const Frame *frame = frame_of(site, context);
    if (name == NAME_ROW && frame && frame->flow)
        return site_error(site, "a flow cannot read its caller's row; pass the value in under "
                                "with, and read it as params.NAME");
    if (name == NAME_PARAMS)
        return site_error(site, "params exists only in the steps of a flow");
    if (name == NAME_FLOW)
        return site_error(site, "flow exists only in the assert and results of a step that has "
                                "call; capture the value there, and read results.NAME");
    if (frame && frame->returned && NAME_BIT(name) & any_response)
        return site_error(site,
                          "%s belongs to a response, and a call has none; capture the value in the "
                          "flow, and read flow.NAME",
                          text);
    if (name == NAME_ROW)
        return site_error(site, "row exists only in a task that has each");
    if (context->stage == STAGE_WHEN)
        return site_error(site,
                          "when is decided before the task's first step, so it cannot read %s; "
                          "read another task's result as tasks.TASK.results.NAME",
                          text);
    if (name == NAME_PREVIOUS)
        return site_error(
            site, "previous exists only in the request of a step that has repeat.while%s",
            context->stage == STAGE_WHILE ? "; here, the last response is status, headers and body"
                                          : "");
    if (name == NAME_REPEAT && repeats(context))
        return site_error(site, "repeat exists only in the request; here, under over, each of "
                                "responses has its own it.item");
    if (name == NAME_REPEAT)
        return site_error(site,
                          "repeat.index exists only in the request of a step that has repeat");
    if (context->has_previous && NAME_BIT(name) & single_response)
        return site_error(
            site,
            "%s belongs to a response, and a request has none yet; the one before it is previous",
            text);
    if (context->stage <= STAGE_REQUEST && NAME_BIT(name) & any_response)
        return site_error(site,
                          "%s belongs to a response, and a request has none yet; capture the value "
                          "under results in an earlier step, and read results.NAME",
                          text);
    if (name == NAME_RESPONSES)
        return site_error(site, "responses exists only in a step that has repeat; this one has a "
                                "single response, with status, headers and body");
    return site_error(site,
                      "%s belongs to a single response, and this step repeats; read it through "
                      "responses, as in responses all (it%s%s ...)",
                      text, name == NAME_RESPONSE ? "" : ".", name == NAME_RESPONSE ? "" : text);
}

static bool check_sole_field(const Site *site, const Reference *reference, const char *field) {
    return (reference->key_count && slice_is(reference->keys[0], field)) ||
           site_error(site, "%s has one field; write %s.%s", name_text(reference->name),
                      name_text(reference->name), field);
}

static bool add_use(const Site *site, Variable *variable, const Reference *reference) {
    VECTOR_PUSH(&site->source->load->variables.uses, (Use){variable, reference, site->line});
    return true;
}

static bool check_env(const Site *site, const Context *context, const Reference *reference) {
    if (reference->key_count == 0)
        return site_error(site, "env must be followed by a literal name, as in env.baseUrl");
    Variable *variable = env_find(site, reference->keys[0]);
    // A default reads the env of each plan that it serves.
    if (variable && context->stage > STAGE_DEFAULTS)
        fingerprint_note_env(site->source, variable->name);
    return variable && add_use(site, variable, reference);
}

// The rows are read after the steps, and show then whether there is such a column.
static bool add_column_use(const Site *site, const Context *context, const Reference *reference) {
    Slice name = reference->key_count ? reference->keys[0] : SLICE("");
    return add_use(
        site, variables_get(&site->source->load->variables, VARIABLE_COLUMN, context->task, name),
        reference);
}

// A near name, or else all that the task captures so far.
static const char *hint_at_result(const Site *site, const Variable *results, Slice name) {
    Suggestion suggestion = {.typed = name};
    Phrase known = {0};
    for (const Variable *it = results; it && site_may_suggest(site, 1); it = it->next) {
        suggestion_offer(&suggestion, it->name);
        phrase_add(&known, it->name);
    }
    Arena *arena = &site->source->arena;
    if (suggestion.best.len || known.count == 0)
        return site_suggest(site, &suggestion);
    return arena_format(arena, "; there is %s", phrase_words(&known, "and", arena)).data;
}

static bool check_own_result(const Site *site, const Context *context, const Reference *reference) {
    if (reference->key_count == 0)
        return site_error(site, "results must be followed by a literal name, as in results.id");
    Load *load = site->source->load;
    Slice name = reference->keys[0];
    const Frame *frame = load->frame;
    Variable *result = step_list_find_result(load, frame, name);
    if (result)
        return add_use(site, result, reference);
    if (site_is_broken(site, "results"))
        return site_silent_error(site);
    frame = frame->outer ? frame->outer : frame;
    return site_error(
        site, "no earlier step of this %s captures the result \"%.*s\"%s",
        frame->flow ? "flow" : "task", SLICE_ARG(name),
        hint_at_result(site, frame->id ? frame->results : load->tasks.items[context->task].results,
                       name));
}

static bool check_flow_result(const Site *site, const Reference *reference) {
    Load *load = site->source->load;
    const Frame *called = load->frame->returned;
    if (reference->key_count == 0)
        return site_error(site, "flow must be followed by a literal name, as in flow.id");
    Slice name = reference->keys[0];
    Variable *result = called && called->flow ? step_list_find_result(load, called, name) : NULL;
    if (result)
        return add_use(site, result, reference);
    if (!called || !called->flow || site_is_broken(site, "results"))
        return site_silent_error(site);
    return site_error(site, "no step of flow %.*s captures the result \"%.*s\"%s",
                      SLICE_ARG(called->flow->name), SLICE_ARG(name),
                      hint_at_result(site, called->results, name));
}

static bool check_parameter(const Site *site, const Reference *reference) {
    Load *load = site->source->load;
    const Flow *flow = load->frame->flow;
    if (reference->key_count == 0)
        return site_error(site, "params must be followed by a literal name, as in params.id");
    Suggestion suggestion = {.typed = reference->keys[0]};
    Variable *parameter = variables_find(&load->variables, VARIABLE_PARAMETER, load->frame->call_id,
                                         suggestion.typed);
    if (parameter)
        return add_use(site, parameter, reference);
    for (size_t i = 0; i < flow->parameter_count && site_may_suggest(site, 1); i++) {
        if (slice_equal(flow->parameters[i].name, suggestion.typed))
            return site_error(site,
                              "a default can read only the parameters before its own; move %.*s up",
                              SLICE_ARG(suggestion.typed));
        suggestion_offer(&suggestion, flow->parameters[i].name);
    }
    return site_error(site, "flow %.*s has no parameter \"%.*s\"%s", SLICE_ARG(flow->name),
                      SLICE_ARG(suggestion.typed),
                      suggestion.best.len ? site_suggest(site, &suggestion)
                                          : "; declare it under params");
}

static void offer_tasks(const Site *site, const Source *file, Suggestion *suggestion) {
    const Load *load = file->load;
    if (!site_may_suggest(site, file->task_count))
        return;
    for (size_t i = 0; i < file->task_count; i++)
        suggestion_offer(suggestion, load->tasks.items[file->first_task + i].task.name);
}

bool compile_find_task(const Site *site, Slice name, uint32_t *task) {
    const Source *source = site->source;
    const Load *load = source->load;
    if (plan_find_task(load->plan, source->index, name, task))
        return true;
    Suggestion suggestion = {.typed = name};
    offer_tasks(site, source, &suggestion);
    Includes includes = load->files.items[source->index].includes;
    for (uint32_t i = 0; i < includes.count; i++)
        offer_tasks(site, load->plans.items[includes.items[i]], &suggestion);
    if (source->has_nameless_task && suggestion.best.len == 0)
        return site_silent_error(site);
    return site_error(site, "unknown task \"%.*s\"%s", SLICE_ARG(name),
                      site_suggest(site, &suggestion));
}

static bool report_own_read(const Site *site, Slice name) {
    return site_error(site,
                      "a task cannot read itself through tasks; read an earlier step's result "
                      "as results.%.*s",
                      SLICE_ARG(name));
}

static bool check_task_result(const Site *site, const Context *context,
                              const Reference *reference) {
    Source *source = site->source;
    uint32_t task = 0;
    if (reference->key_count && !compile_find_task(site, reference->keys[0], &task))
        return false;
    if (reference->key_count < 3 || !slice_is(reference->keys[1], "results"))
        return site_error(site, "a task is read as tasks.TASK.results.NAME, with both names "
                                "written out, so that the graph is known before anything runs");
    Slice name = reference->keys[2];
    bool is_own = context->stage >= STAGE_ROW && task == context->task;
    if (is_own && context->stage == STAGE_ROW)
        return report_own_read(site, name);
    source->load->tasks.items[task].task.rotates |= is_own;
    Variable *result = variables_get(&source->load->variables, VARIABLE_RESULT, task, name);
    if (!result->definitions || is_own) {
        EarlyRead *read = ARENA_NEW(&source->arena, EarlyRead);
        *read = (EarlyRead){site_keep(site), result, is_own};
        VECTOR_PUSH(&source->early_reads, read);
    }
    return add_use(site, result, reference);
}

// An item is part of what `over` read, so that is a credential wherever the item is one.
static bool check_repeat(const Site *site, const Context *context, const Reference *reference) {
    bool is_item = reference->key_count && slice_is(reference->keys[0], "item");
    if (reference->key_count && slice_is(reference->keys[0], "index"))
        return true;
    if (!is_item)
        return site_error(site, "repeat has %s",
                          context->has_item ? "two fields; write repeat.index or repeat.item"
                                            : "one field; write repeat.index");
    if (!context->has_item)
        return site_is_broken(site, "repeat")
                   ? site_silent_error(site)
                   : site_error(site, "repeat.item exists only in a step that has repeat.over");
    Uses *uses = &site->source->load->variables.uses;
    for (size_t i = context->item_reads.start; i < context->item_reads.end; i++) {
        Use use = uses->items[i];
        VECTOR_PUSH(uses, use);
    }
    return true;
}

static bool check_reference(const Site *site, const Context *context, const Reference *reference) {
    switch (reference->name) {
    case NAME_ENV:
        return check_env(site, context, reference);
    case NAME_TASKS:
        return check_task_result(site, context, reference);
    case NAME_ROW:
        return add_column_use(site, context, reference);
    case NAME_RESULTS:
        return check_own_result(site, context, reference);
    case NAME_PARAMS:
        return check_parameter(site, reference);
    case NAME_FLOW:
        return check_flow_result(site, reference);
    case NAME_REPEAT:
        return check_repeat(site, context, reference);
    case NAME_PREVIOUS:
        return true;
    default:
        return check_sole_field(site, reference, "id");
    }
}

// Reports the names that are out of scope or unknown, and adds the rest to the load's uses.
static bool check_names(const Site *site, const Context *context, const Expr *expr) {
    const ExprFacts *facts = expr_facts(expr);
    NameSet in_scope = names_in_scope(site, context);
    NameSet out_of_scope = facts->names & ~in_scope;
    bool valid = !out_of_scope || report_out_of_scope(site, context, names_first(out_of_scope));
    if (valid && context->mode == STEP_PARALLEL && facts->position_in_responses.len)
        valid = site_error(site,
                           "a parallel repeat collects responses in completion order: %.*s has no "
                           "meaning in a set; assert on the set instead, as in responses where "
                           "(it.status == 429) count 1",
                           SLICE_ARG(facts->position_in_responses));
    if (facts->files_digest && context->stage != STAGE_ENV)
        fingerprint_note(site->source, facts->source,
                         (Slice){(const char *)&facts->files_digest, sizeof facts->files_digest});
    for (size_t i = 0; i < facts->reference_count; i++) {
        if (NAME_BIT(facts->references[i].name) & in_scope)
            valid &= check_reference(site, context, &facts->references[i]);
    }
    return valid;
}

bool compile_check_fields(const Site *site, const Step *step, const Expr *expr) {
    const ExprFacts *facts = expr_facts(expr);
    const NameSet own = step_kind_answers(step->kind)->names;
    const NameSet others = (facts->names | facts->named_fields) & NAMES_OF_RESPONSE & ~own;
    if (!others)
        return true;
    Phrase known = {0};
    for (NameSet rest = own; rest; rest &= rest - 1)
        phrase_add(&known, slice_of(name_text(names_first(rest))));
    return site_error(site, "%s belongs to another kind of step; this one has %s",
                      name_text(names_first(others)),
                      phrase_words(&known, "and", &site->source->arena));
}

void compile_finish(Source *source) {
    for (size_t i = 0; i < source->early_reads.count; i++) {
        const EarlyRead *read = source->early_reads.items[i];
        const TaskDraft *draft = &source->load->tasks.items[read->result->owner];
        if (read->is_own && !draft->task.expires)
            report_own_read(&read->site, read->result->name);
        else if (!read->result->definitions && !draft->results_incomplete)
            site_error(&read->site, "task %.*s has no result \"%.*s\"%s",
                       SLICE_ARG(draft->task.name), SLICE_ARG(read->result->name),
                       hint_at_result(&read->site, draft->results, read->result->name));
    }
    VECTOR_FREE(&source->early_reads);
}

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

// Files are seen from the flow that names them, and from the plan where an env file does.
static const Source *home_of(const Site *site) {
    return site_file(site)->flow_count ? site_file(site) : site->source;
}

const Expr *compile_expression(const Site *site, const Context *context) {
    Source *source = site->source;
    const char *trap = yaml_trap_in_expression(site->node, site_file(site)->text);
    Slice text = {0};
    Error error = {0};
    const Expr *expr = NULL;
    if (trap)
        site_error(site, "%s", trap);
    else if (site_text(site, "an expression", &text) &&
             !(expr = expr_compile(source->load->compiler, text, home_of(site)->directory, &error)))
        report_expression(site, text, &error);
    source->load->uses_incomplete |= !expr;
    if (!expr || !check_names(site, context, expr))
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
    bool is_result = context->stage == STAGE_REQUEST &&
                     step_list_find_result(site->source->load, site->source->load->frame, name);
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
    const Template *template = compile_unless_recent(home_of(site), text, &error);
    if (!template) {
        report_template(site, context, text, &error);
        source->load->uses_incomplete = true;
        return NULL;
    }
    bool valid = true;
    for (size_t i = 0; i < template->part_count; i++) {
        if (template->parts[i].expr)
            valid &= check_names(site, context, template->parts[i].expr);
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
    site->source->load->uses_incomplete = true;
    return NULL;
}
