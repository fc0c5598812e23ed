#include "plan/url_forecast.h"

#include "kinds/http/target.h"
#include "plan/env.h"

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
    for (const TemplatePart *part = url->parts; part < url->parts + url->part_count; part++) {
        start = followed_by(start, part->literal, arena);
        if (!part->expr || is_past_origin(start))
            break;
        Slice text = {0};
        if (!render_part(scope, part->expr, arena, &text)) {
            *stop = part->expr;
            // After literal text, as in http://{{ host }}:{{ port }}, more of the origin follows.
            return (Forecast){.origin =
                                  part->literal.len ? SLICE("") : target_origin(start, arena)};
        }
        start = followed_by(start, text, arena);
    }
    return (Forecast){is_path(start) ? SLICE("") : target_origin(start, arena), true};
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
    Forecast first = forecast(scope, step->request.url, &walk->arena, &stop);
    if (!stop || !(expr_facts(stop)->names & NAME_BIT(NAME_REPEAT)))
        return walk->visit(walk->context, first, walk->row);
    Value items = {0};
    const Evaluation evaluation = {.scope = &scope->scope, .arena = &walk->arena};
    if (step->over.expr && !(env_knows(scope->source, step->over.expr, scope->names) &&
                             expr_evaluate(step->over.expr, &evaluation, &items, &(Error){0}) &&
                             items.kind == VALUE_LIST))
        return walk->visit(walk->context, first, walk->row);
    scope->names |= NAME_BIT(NAME_REPEAT);
    uint32_t count = step->over.expr ? items.len : step->condition.expr ? 1 : step->count;
    bool goes_on = true;
    for (scope->index = 0; goes_on && scope->index < count; scope->index++) {
        Arena mark = walk->arena;
        scope->item = step->over.expr ? items.items[scope->index] : (Value){0};
        goes_on = walk->visit(walk->context,
                              forecast(scope, step->request.url, &walk->arena, &stop), walk->row);
        arena_rewind(&walk->arena, mark);
    }
    return goes_on;
}

void url_forecast_each(Source *source, const Task *task, const Step *step, ForecastVisitor *visit,
                       void *context) {
    _Alignas(ARENA_ALIGNMENT) char storage[2048];
    Walk walk = {.scope = {.scope.lookup = look_up, .source = source},
                 .step = step,
                 .visit = visit,
                 .context = context,
                 .arena = arena_over(storage, sizeof storage)};
    bool goes_on = true;
    for (uint32_t row = 0; goes_on && row < (task->rows ? task->rows->count : 1); row++) {
        Arena mark = walk.arena;
        if (task->rows) {
            walk.scope.row = forecast_row(&walk.scope, task->rows, row, &walk.arena);
            walk.row = row + 1;
        }
        goes_on = visit_repeats(&walk);
        arena_rewind(&walk.arena, mark);
    }
    arena_free(&walk.arena);
}
