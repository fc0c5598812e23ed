#include "kinds/http/load/url_plan.h"

#include "kinds/http/request.h"
#include "kinds/http/url.h"
#include "plan/env/env.h"
#include "plan/load/compile.h"
#include "plan/load/secrecy.h"
#include "plan/load/step_list.h"

static bool only_reads(Slice method) {
    return slice_is(method, "GET") || slice_is(method, "HEAD");
}

static bool refuse(const Expr *culprit, const char *fault, Slice method, const char *harm,
                   Arena *arena, Error *error) {
    Slice source = expr_facts(culprit)->source;
    return error_set(error, arena,
                     "{{ %.*s }} %s, so the %.*s %s; correct the value, or write {{ raw(%.*s) }} "
                     "if that is meant",
                     SLICE_ARG(source), fault, SLICE_ARG(method), harm, SLICE_ARG(source));
}

bool url_check_rendered(const TemplateUrl *url, Slice method, Arena *arena, Error *error) {
    static const char elsewhere[] = "would reach another resource";
    static const struct {
        const char *fault, *harm;
    } words[] = {
        [URL_FAULT_EMPTY_FILTER] = {"leaves a field of the query empty", "would lose a filter"},
        [URL_FAULT_DOTS_IN_PATH] = {"has a path segment of . or ..", elsewhere},
        [URL_FAULT_FRAGMENT] = {"has a # that is not encoded as %23", "would lose what follows it"},
        [URL_FAULT_DOT_SEGMENT] = {"makes a path segment of . or ..", elsewhere},
        [URL_FAULT_EMPTY_SEGMENT] = {"leaves a path segment empty", elsewhere},
    };
    if (url->fault == URL_FAULT_NONE || (url->fault < URL_FAULT_DOT_SEGMENT && only_reads(method)))
        return true;
    if (!url->culprit)
        return error_set(error, arena,
                         "what follows a # is never sent, so the %.*s would lose it; write %%23 "
                         "to send a #, or remove that part",
                         SLICE_ARG(method));
    return refuse(url->culprit, words[url->fault].fault, method, words[url->fault].harm, arena,
                  error);
}

bool url_check_query_field(const Template *field, Texts texts, Slice method, Arena *arena,
                           Error *error) {
    bool is_empty = true;
    for (size_t i = 0; i < texts.count; i++)
        is_empty &= texts.items[i].len == 0;
    if (!is_empty || only_reads(method))
        return true;
    for (const TemplatePart *part = field->parts; part < field->parts + field->part_count; part++) {
        if (part->expr && !template_is_raw(&(Template){part, 1}))
            return refuse(part->expr, texts.count ? "gives an empty value" : "is an empty list",
                          method, "would lose a filter", arena, error);
    }
    return true;
}

// A URL's user and password become credentials.
static void add_url_secrets(Load *load, Slice url) {
    if (!slice_contains(url, SLICE("@")))
        return;
    Transcript *transcript = transcript_new("http");
    const RequestDraft draft = {.method = SLICE("GET"), .url = url};
    bool is_built = request_build(transcript, &draft, NULL, &(Error){0});
    for (size_t i = 0; is_built && i < transcript_request(transcript)->fields.count; i++)
        secrecy_add_header(load, transcript_request(transcript)->fields.items[i]);
    transcript_release(transcript);
}

// A `when`, of the step, its task or a task that it needs, may be there to keep an empty value out.
static bool is_sure_to_run(const Site *site, const Context *context) {
    const TaskDraft *draft = &site->source->load->tasks.items[context->task];
    const Frame *frame = site->source->load->frame;
    return !(frame && frame->has_condition) && !draft->task.details->when.expr &&
           draft->links.count == 0;
}

static bool may_start_websocket_url(Slice start) {
    return slice_starts_with_caseless(start, slice_take(SLICE("ws://"), start.len)) ||
           slice_starts_with_caseless(start, slice_take(SLICE("wss://"), start.len));
}

static bool check_whole(Slice *url, bool is_websocket, Arena *arena, Error *error) {
    return (!is_websocket || target_from_websocket(url, arena, error)) &&
           request_check_url(*url, arena, error);
}

static const Template *read_url(const Site *site, const Context *context, Slice method,
                                bool is_websocket, UrlForm *form) {
    const Template *template = compile_template(site, context);
    if (!template)
        return NULL;
    RecentUrl *recent = &site->source->load->recent_urls[(uintptr_t) template % RECENT_URLS];
    const bool is_usual = form && !is_websocket;
    if (is_usual && recent->template == template && recent->rank == site->source->rank) {
        *form = (UrlForm)recent->form;
        return template;
    }
    _Alignas(ARENA_ALIGNMENT) char storage[1024];
    Arena arena = arena_over(storage, sizeof storage);
    const Evaluation evaluation = {.scope = env_scope(site->source), .arena = &arena};
    Error error = {0};
    TemplateUrl known = {0};
    bool is_base = !form;
    bool is_known = env_knows_template(site->source, template) &&
                    template_url(template, &evaluation, &known, &error);
    Slice url = is_known ? known.text : template->parts[0].literal;
    bool is_open =
        !is_known && (request_may_start_url(url) || (is_websocket && may_start_websocket_url(url)));
    bool is_sound = true;
    if (!is_base && slice_starts_with(url, SLICE("/")))
        *form = URL_PATH;
    else if (!is_base && is_open && url.len == 0)
        *form = URL_EITHER;
    else if ((is_open || check_whole(&url, is_websocket, &arena, &error)) &&
             (!is_base || request_check_base_url(url, &arena, &error)))
        add_url_secrets(site->source->load, url);
    else
        is_sound = false;
    if (is_sound && is_known && (is_base || !known.culprit || is_sure_to_run(site, context)))
        is_sound = url_check_rendered(&known, method, &arena, &error);
    if (!is_sound)
        site_error(site, "%.*s", SLICE_ARG(error.message));
    else if (is_usual && known.fault == URL_FAULT_NONE)
        *recent = (RecentUrl){template, site->source->rank, (int)*form};
    arena_free(&arena);
    return is_sound ? template : NULL;
}

const Template *url_plan_read(const Site *site, const Context *context, Slice method,
                              UrlForm *form) {
    return read_url(site, context, method, false, form);
}

const Template *url_plan_read_websocket(const Site *site, const Context *context, UrlForm *form) {
    return read_url(site, context, SLICE("GET"), true, form);
}

void url_plan_check_query(const Site *site, const Context *context, FieldPlans query,
                          Slice method) {
    if (!is_sure_to_run(site, context))
        return;
    Arena arena = {0};
    const Evaluation evaluation = {.scope = env_scope(site->source), .arena = &arena};
    for (size_t i = 0; i < query.count; i++) {
        const FieldPlan *field = &query.items[i];
        Texts texts;
        Error error = {0};
        if (template_is_literal(field->value, &(Slice){0}) ||
            !env_knows_template(site->source, field->value) ||
            !template_texts(field->value, &evaluation, &texts, &error) ||
            url_check_query_field(field->value, texts, method, &arena, &error))
            continue;
        Site place = site_named(site, field->name, site->line);
        site_error(&place, "%.*s", SLICE_ARG(error.message));
    }
    arena_free(&arena);
}

// Stands in a row for text that a task will give. No host has it.
static const TemplatePart unknown_part = {.literal = {"\1", 1}};
static const Template unknown = {&unknown_part, 1};

typedef struct {
    Scope scope;
    Source *source;
    NameSet names; // that it has, beside env and run
    Value row, item;
    uint32_t index;
} ForecastScope;

static Value look_up(const Scope *base, Name name, Arena *arena) {
    const ForecastScope *scope = (const ForecastScope *)base;
    if (name == NAME_ROW)
        return scope->row;
    if (name == NAME_PREVIOUS)
        return value_of_kind(VALUE_NIL);
    if (name == NAME_REPEAT) {
        const Member members[] = {{SLICE("index"), value_integer(arena, scope->index)},
                                  {SLICE("item"), scope->item}};
        return value_object(arena, members, scope->item.kind == VALUE_ABSENT ? 1 : 2);
    }
    const Scope *env = env_scope(scope->source);
    return env->lookup(env, name, arena);
}

static bool is_path(Slice url) {
    return slice_starts_with(url, SLICE("/"));
}

static bool is_past_origin(Slice start) {
    Url url;
    return is_path(start) || (url_split(start, &url) && url.path.data < start.data + start.len);
}

static bool render_part(const ForecastScope *scope, const Expr *expr, Arena *arena, Slice *text) {
    const Template alone = {&(TemplatePart){.expr = expr}, 1};
    return env_knows(scope->source, expr, scope->names) &&
           template_text(&alone, &(Evaluation){.scope = &scope->scope, .arena = arena}, text,
                         &(Error){0}) &&
           !slice_contains(*text, unknown_part.literal);
}

static Slice followed_by(Slice start, Slice more, Arena *arena) {
    return start.len && more.len
               ? arena_format(arena, "%.*s%.*s", SLICE_ARG(start), SLICE_ARG(more))
           : start.len ? start
                       : more;
}

// `stop` becomes the expression that is in the way, if one is.
static Forecast forecast(const ForecastScope *scope, const Template *url, Arena *arena,
                         const Expr **stop) {
    Slice start = SLICE("");
    const TemplatePart *settled_by = NULL;
    for (const TemplatePart *part = url->parts; part < url->parts + url->part_count; part++) {
        start = followed_by(start, part->literal, arena);
        if (!part->expr || is_past_origin(start)) {
            settled_by = part;
            break;
        }
        Slice text = {0};
        if (!render_part(scope, part->expr, arena, &text)) {
            *stop = part->expr;
            // After literal text, as in http://{{ host }}:{{ port }}, more of the origin follows.
            return (Forecast){.origin =
                                  part->literal.len ? SLICE("") : target_origin(start, arena)};
        }
        start = followed_by(start, text, arena);
    }
    return (Forecast){is_path(start) ? SLICE("") : target_origin(start, arena), true, settled_by};
}

Forecast url_forecast(Source *source, const Template *url, Arena *arena) {
    const ForecastScope scope = {.scope.lookup = look_up, .source = source};
    return forecast(&scope, url, arena, &(const Expr *){NULL});
}

static Value forecast_row(const ForecastScope *scope, const RowSet *set, uint32_t index,
                          Arena *arena) {
    if (set->table || set->rows[index].hole_count == 0)
        return row_set_written(set, index, arena);
    Row row = set->rows[index];
    RowHole *holes = ARENA_COPY_ARRAY(arena, row.holes, row.hole_count);
    for (size_t i = 0; i < row.hole_count; i++) {
        if (!holes[i].template || !env_knows_template(scope->source, holes[i].template))
            holes[i].template = &unknown;
    }
    row.holes = holes;
    RowSet alone = *set;
    alone.rows = &row;
    return row_set_value(&alone, 0, &scope->scope, arena);
}

typedef struct {
    ForecastScope scope;
    const Step *step;
    const Template *url;
    ForecastVisitor *visit;
    void *context;
    uint32_t row;
    Arena arena;
} Walk;

static bool visit_repeats(Walk *walk) {
    ForecastScope *scope = &walk->scope;
    const Step *step = walk->step;
    const Expr *stop = NULL;
    scope->names = NAME_BIT(NAME_ROW) | NAME_BIT(NAME_PREVIOUS);
    Forecast first = forecast(scope, walk->url, &walk->arena, &stop);
    if (!stop || !(expr_facts(stop)->names & NAME_BIT(NAME_REPEAT)))
        return walk->visit(walk->context, first, walk->row);
    Value items = {0};
    const Evaluation evaluation = {.scope = &scope->scope, .arena = &walk->arena};
    if (step->details->over.expr &&
        !(env_knows(scope->source, step->details->over.expr, scope->names) &&
          expr_evaluate(step->details->over.expr, &evaluation, &items, &(Error){0}) &&
          items.kind == VALUE_LIST))
        return walk->visit(walk->context, first, walk->row);
    scope->names |= NAME_BIT(NAME_REPEAT);
    uint32_t count = step->details->over.expr        ? items.len
                     : step->details->condition.expr ? 1
                                                     : step->details->count;
    bool goes_on = true;
    for (scope->index = 0; goes_on && scope->index < count; scope->index++) {
        Arena mark = walk->arena;
        scope->item = step->details->over.expr ? items.items[scope->index] : (Value){0};
        goes_on =
            walk->visit(walk->context, forecast(scope, walk->url, &walk->arena, &stop), walk->row);
        arena_rewind(&walk->arena, mark);
    }
    return goes_on;
}

void url_forecast_each(Source *source, const Task *task, const Step *step, const Template *url,
                       ForecastVisitor *visit, void *context) {
    _Alignas(ARENA_ALIGNMENT) char storage[2048];
    Walk walk = {.scope = {.scope.lookup = look_up, .source = source},
                 .step = step,
                 .url = url,
                 .visit = visit,
                 .context = context,
                 .arena = arena_over(storage, sizeof storage)};
    bool goes_on = true;
    for (uint32_t row = 0; goes_on && row < (task->details->rows ? task->details->rows->count : 1);
         row++) {
        Arena mark = walk.arena;
        if (task->details->rows) {
            walk.scope.row = forecast_row(&walk.scope, task->details->rows, row, &walk.arena);
            walk.row = row + 1;
        }
        goes_on = visit_repeats(&walk);
        arena_rewind(&walk.arena, mark);
    }
    arena_free(&walk.arena);
}
