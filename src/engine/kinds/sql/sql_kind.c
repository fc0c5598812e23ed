#include "kinds/sql/sql_kind.h"

#include "kinds/http/render.h"
#include "kinds/sql/connection.h"
#include "plan/env/env.h"
#include "plan/format/section.h"
#include "plan/load/compile.h"
#include "plan/load/secrecy.h"
#include "value/json.h"

enum { SQL_URL, SQL_QUERY, SQL_PARAMS };
enum { MAX_PARAMS = 65535 };

static const FormatKey sql_keys[] = {
    [SQL_URL] = {KEY("url", SHAPE_TEMPLATE, "postgres://…, mysql://… or sqlite:PATH."),
                 .required = true, .elsewhere = "dsn database db connection"},
    [SQL_QUERY] = {KEY("query", SHAPE_TEMPLATE, "One statement, with no template in it."),
                   .required = true, .elsewhere = "statement command"},
    [SQL_PARAMS] = {KEY("params", SHAPE_ANY, "A list of values for the query's $1, $2 or ?."),
                    .elsewhere = "args parameters values bind"},
};
SECTION(sql, .title = "sql");

// A string, or else any other YAML, which is read as a `json` body is.
typedef struct {
    const Template *text;
    const BodyPlan *json;
} ParamPlan;

typedef struct {
    const Template *url;
    Slice directory, query;
    const ParamPlan *params;
    size_t param_count;
    bool races; // so each call needs a connection of its own
} SqlPlan;

// However short they are. libpq also takes one as an option.
static void add_passwords(const SqlUrl *url, SecretList *secrets) {
    if (url->password.len)
        VECTOR_PUSH(&secrets->texts, url->password);
    for (size_t i = 0; i < url->options.count; i++) {
        const Field option = url->options.items[i];
        if (option.value.len && slice_ends_with(option.name, SLICE("password")))
            VECTOR_PUSH(&secrets->texts, option.value);
    }
}

// Where the load can tell the URL, its password is hidden in earlier steps too.
static void learn_passwords(const Source *source, const SqlPlan *plan) {
    if (!env_knows_template(source, plan->url))
        return;
    Arena arena = {0};
    SecretList secrets = {0};
    Slice text = {0};
    SqlUrl url;
    if (template_text(plan->url, &(Evaluation){.scope = env_scope(source), .arena = &arena}, &text,
                      &(Error){0}) &&
        sql_url_parse(text, plan->directory, &arena, &url, &(Error){0}))
        add_passwords(&url, &secrets);
    for (size_t i = 0; i < secrets.texts.count; i++)
        secrecy_add_value(source->load, SLICE(""), value_string(secrets.texts.items[i]), 1);
    secret_list_free(&secrets);
    arena_free(&arena);
}

static void read_url(const Site *site, const Context *context, SqlPlan *plan) {
    plan->url = compile_template(site, context);
    plan->directory = arena_copy(site->source->load->arena, site_file(site)->directory);
    Slice text = {0};
    Error error;
    if (plan->url && template_is_literal(plan->url, &text) &&
        !sql_url_parse(text, plan->directory, &site->source->arena, &(SqlUrl){0}, &error))
        site_error(site, "%.*s", SLICE_ARG(error.message));
    else if (plan->url)
        learn_passwords(site->source, plan);
}

static void read_query(const Site *site, SqlPlan *plan) {
    Slice text = {0};
    if (!site_text(site, "a statement", &text))
        return;
    plan->query = arena_copy(site->source->load->arena, slice_trim(text));
    if (site_is_template(text))
        site_error(site, "a query takes no template; write $1 (? in MySQL) in its place, and list "
                         "the value under params");
    else if (strlen(plan->query.data) < plan->query.len)
        site_error(site, "a query cannot hold a NUL; list the value under params");
    else if (!sql_skip_comments(text).len && !slice_contains(text, SLICE("/*!")))
        site_error(site, "is empty; write a statement, such as select 1");
}

static void read_params(const Site *list, const Context *context, SqlPlan *plan) {
    if (!site_expect(list, NODE_LIST, "a list"))
        return;
    if (list->node->len > MAX_PARAMS)
        site_error(list, "a query takes at most %d parameters; split it", MAX_PARAMS);
    ParamPlan *params = ARENA_ARRAY(list->source->load->arena, ParamPlan, list->node->len);
    for (size_t i = 0; i < list->node->len; i++) {
        const Entry item = {.site = site_of_item(list, i)};
        if (item.site.node->kind == NODE_SCALAR && yaml_node_type(item.site.node) == VALUE_STRING)
            params[i].text = compile_template(&item.site, context);
        else
            params[i].json = body_plan_read(&item, BODY_JSON, context, 0);
    }
    plan->params = params;
    plan->param_count = list->node->len;
}

static void load(const Entry *entry, const Context *context, Step *step) {
    SqlPlan *plan = ARENA_NEW(entry->site.source->load->arena, SqlPlan);
    step->spec = plan;
    Entries entries;
    section_read(&entry->site, &format_sql, &entries);
    if (entries.at[SQL_URL].valid)
        read_url(&entries.at[SQL_URL].site, context, plan);
    if (entries.at[SQL_QUERY].valid)
        read_query(&entries.at[SQL_QUERY].site, plan);
    if (entries.at[SQL_PARAMS].valid)
        read_params(&entries.at[SQL_PARAMS].site, context, plan);
    plan->races = step->mode == STEP_PARALLEL;
    plan_step_draft(step)->writes =
        !slice_is_among_caseless(sql_first_word(plan->query), "select show values");
    if (step->details->retry.on_5xx || step->details->retry.code_count)
        site_error(&entry->site, "a database has no status to retry on; write on: [connect]");
}

static Slice write_title(const Step *step, Buffer *target) {
    const Slice query = ((const SqlPlan *)step->spec)->query;
    for (size_t i = 0; i < query.len; i++) {
        if (!ascii_is_space(query.data[i]))
            buffer_append_byte(target, query.data[i]);
        else if (!ascii_is_space(slice_at(query, i + 1)))
            buffer_append_byte(target, ' ');
    }
    return SLICE("sql");
}

static bool render_url(const SqlPlan *plan, const Evaluation *evaluation, Transcript *into,
                       SqlRequest *request, Error *error) {
    Slice text = {0};
    if (!template_text(plan->url, evaluation, &text, error) ||
        !sql_url_parse(text, plan->directory, &into->arena, &request->url, error))
        return error_set(error, &into->arena, "cannot render the url: %.*s",
                         SLICE_ARG(error->message));
    add_passwords(&request->url, evaluation->secrets);
    return true;
}

static bool render_param(const ParamPlan *plan, const Evaluation *evaluation, Value *value,
                         Error *error) {
    Arena *arena = evaluation->arena;
    RequestDraft draft = {0};
    if (plan->text ? !template_value(plan->text, evaluation, value, error)
                   : !render_content((FieldPlans){0}, plan->json, evaluation, &draft, error) ||
                         !json_parse(draft.text, arena, value, error))
        return false;
    if (value->kind == VALUE_DURATION)
        return error_set(error, arena,
                         "databases write a duration in different ways; pass a "
                         "time, a number or text");
    if (value->kind == VALUE_LIST || value->kind == VALUE_OBJECT || value->kind == VALUE_LAZY)
        *value = value_string(json_plain_text(*value, arena));
    return true;
}

static void add_sent(Transcript *into, Slice label, Slice text) {
    Part *part = transcript_add_part(into, DIRECTION_SENT);
    part->label = label;
    part->has_body = true;
    part->body = body_copy(text, &into->arena);
}

// The request's URL is in the transcript's arena already.
static void describe(Transcript *into, SqlRequest request) {
    request.query = sql_query_copy(&request.query, &into->arena);
    into->kind_data = ARENA_COPY_ARRAY(&into->arena, &request, 1);
    into->verb = SLICE("sql");
    into->target = request.url.shown;
    add_sent(into, SLICE(""), request.query.text);
    if (!request.query.param_count)
        return;
    Buffer params = {0};
    json_write(&params, value_list(request.query.params, request.query.param_count));
    add_sent(into, SLICE("params"), buffer_slice(&params));
    buffer_free(&params);
}

static bool render(const Call *call, const Evaluation *evaluation, Transcript *into, Error *error) {
    const SqlPlan *plan = call->spec;
    Value *params = ARENA_ARRAY(evaluation->arena, Value, plan->param_count);
    SqlRequest request = {.directory = plan->directory,
                          .query = {plan->query, params, plan->param_count, NULL},
                          .is_alone = plan->races};
    bool is_rendered = render_url(plan, evaluation, into, &request, error);
    for (size_t i = 0; is_rendered && i < plan->param_count; i++)
        is_rendered = render_param(&plan->params[i], evaluation, &params[i], error) ||
                      error_set(error, &into->arena, "cannot render params[%zu]: %.*s", i,
                                SLICE_ARG(error->message));
    if (is_rendered)
        describe(into, request);
    return is_rendered;
}

static void repeat(const Call *call, Transcript *into) {
    SqlRequest request = *(const SqlRequest *)call->transcript->kind_data;
    sql_url_parse(request.url.text, request.directory, &into->arena, &request.url, &(Error){0});
    describe(into, request);
}

const StepKind sql_kind = {
    .key = &(const FormatKey){KEY("sql", SHAPE_SECTION, "Runs one statement on a database."),
                              .section = &format_sql, .elsewhere = "database db"},
    .polling = "The query of each poll.",
    .answers = &sql_answers,
    .takes_slot = true,
    .keeps_resources = true,
    .load = load,
    .write_title = write_title,
    .open = sql_open,
    .close = sql_close,
    .render = render,
    .start = sql_start,
    .cancel = sql_cancel,
    .snapshot = sql_snapshot,
    .repeat = repeat,
};
