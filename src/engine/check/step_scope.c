#include "check/step_scope.h"

#include "plan/load/secrecy.h"
#include "secrets/scrubber.h"

enum { MOST_UNINDEXED = 16 };

typedef struct {
    Lazy lazy;
    const Results *results;
} LazyResults;

static void index_from(Results *results, size_t first) {
    const size_t count = results->members.count;
    for (size_t i = results->latest.count ? first : 0; count > MOST_UNINDEXED && i < count; i++) {
        Slice name = results->members.items[i].key;
        TableSlot *slot = table_find(&results->latest, name);
        (slot ? slot : table_add(&results->latest, name))->index = i;
    }
}

void results_add(Results *results, Slice name, Value value) {
    VECTOR_PUSH(&results->members, (Member){name, value_copy(value, &results->arena)});
    index_from(results, results->members.count - 1);
}

void results_withhold(Results *results, const Capture *capture, Value value) {
    VECTOR_PUSH(&results->withheld, (WithheldResult){capture, value_copy(value, &results->arena)});
}

void results_forget_withheld(Results *results) {
    if (results->withheld.items)
        VECTOR_FREE(&results->withheld);
}

Value results_find(const Results *results, Slice name) {
    if (results->latest.count) {
        const TableSlot *slot = table_find(&results->latest, name);
        return slot ? results->members.items[slot->index].value : (Value){0};
    }
    for (size_t i = results->members.count; i > 0; i--)
        if (slice_equal(results->members.items[i - 1].key, name))
            return results->members.items[i - 1].value;
    return (Value){0};
}

void results_truncate(Results *results, size_t count) {
    results->members.count = count;
    table_free(&results->latest);
    index_from(results, 0);
}

void results_revise(Results *results, size_t first, const Results *revised, bool keeps_values) {
    Results old = {0};
    for (size_t i = first; keeps_values && i < results->members.count; i++)
        results_add(&old, results->members.items[i].key, results->members.items[i].value);
    results_truncate(results, first);
    for (size_t i = 0; i < revised->members.count; i++) {
        Member member = revised->members.items[i];
        Value kept = results_find(&old, member.key);
        results_add(results, member.key, kept.kind == VALUE_ABSENT ? member.value : kept);
    }
    results_free(&old);
}

static Value find_result(const Lazy *lazy, Slice name, Arena *arena) {
    (void)arena;
    return results_find(((const LazyResults *)lazy)->results, name);
}

static Value list_names(const Lazy *lazy, Arena *arena) {
    const Results *results = ((const LazyResults *)lazy)->results;
    Value *names = ARENA_ARRAY(arena, Value, results->members.count);
    size_t count = 0;
    Table seen = {0};
    for (size_t i = 0; i < results->members.count; i++) {
        Slice name = results->members.items[i].key;
        if (!table_find(&seen, name)) {
            table_add(&seen, name);
            names[count++] = value_string(name);
        }
    }
    table_free(&seen);
    return value_list(names, count);
}

// As a lazy object, in the arena.
static Value results_value(const Results *results, Arena *arena) {
    static const LazyType type = {.field = find_result, .keys = list_names};
    LazyResults *view = ARENA_NEW(arena, LazyResults);
    *view = (LazyResults){{&type}, results};
    return value_lazy(&view->lazy);
}

void results_free(Results *results) {
    // Most tasks capture nothing, and their place takes no memory until it is written to.
    if (!results->members.items && !results->arena.chunks && !results->withheld.items)
        return;
    arena_free(&results->arena);
    table_free(&results->latest);
    VECTOR_FREE(&results->members);
    VECTOR_FREE(&results->withheld);
}

typedef struct {
    Lazy lazy;
    const StepScope *scope;
} LazyTasks;

static Value object_of_one(Slice key, Value value, Arena *arena) {
    return value_object(arena, &(Member){key, value}, 1);
}

// Through `tasks` a login reads its own last run, and at first there is none.
static const Results *results_of(const StepScope *scope, uint32_t task) {
    static const Results none;
    for (size_t i = 0; i < scope->login_count; i++) {
        if (scope->logins[i].task != task)
            continue;
        if (scope->logins_read)
            scope->logins_read[i] = true;
        return scope->logins[i].latest ? &scope->logins[i].latest->results : &scope->results[task];
    }
    return task == scope->task ? &none : &scope->results[task];
}

typedef struct {
    LazyResults values;
    const StepScope *scope;
} LazyInFrame;

static bool undoes_login(const StepScope *scope) {
    const Task *task = &scope->plan->tasks[scope->task];
    return task->details->undo && !scope->frame->outer &&
           scope->plan->tasks[task->needs[0].task].expires;
}

// The undo of a login removes what its latest run made. Each run keeps a list of entries for it:
// whether it is a parameter, its name and its value.
static Value find_kept(const StepScope *scope, bool is_param, Slice name, Value of_first_run) {
    const Task *task = &scope->plan->tasks[scope->task];
    const Value kept =
        results_find(results_of(scope, task->needs[0].task), task->details->undo->key);
    for (size_t i = 0; i < kept.len; i++) {
        const Value *entry = kept.items[i].items;
        if (entry[0].boolean == is_param && slice_equal(value_text(entry[1]), name))
            return entry[2];
    }
    return of_first_run;
}

// The results that it took over come first, and then those that its own steps captured.
static Value find_result_in_undo(const Lazy *lazy, Slice name, Arena *arena) {
    const StepScope *scope = ((const LazyInFrame *)lazy)->scope;
    const References reads = scope->plan->tasks[scope->task].details->undo->reads;
    const Results *results = &scope->frame->results;
    const Value found = find_result(lazy, name, arena);
    size_t taken_over = 0;
    for (size_t i = 0; i < reads.count; i++)
        taken_over += reads.items[i].name == NAME_RESULTS;
    for (size_t i = taken_over; i < results->members.count; i++)
        if (slice_equal(results->members.items[i].key, name))
            return found;
    return find_kept(scope, false, name, found);
}

static Value frame_results_value(const StepScope *scope, Arena *arena) {
    static const LazyType type = {.field = find_result_in_undo, .keys = list_names};
    if (!undoes_login(scope))
        return results_value(&scope->frame->results, arena);
    LazyInFrame *view = ARENA_NEW(arena, LazyInFrame);
    *view = (LazyInFrame){{{&type}, &scope->frame->results}, scope};
    return value_lazy(&view->values.lazy);
}

// The name of a result that is this text, or an empty slice.
static Slice name_of_text(const Results *results, Slice text) {
    for (size_t i = 0; i < results->members.count; i++) {
        const Member *member = &results->members.items[i];
        if (member->value.kind == VALUE_STRING && slice_equal(value_text(member->value), text))
            return member->key;
    }
    return (Slice){0};
}

// A token that was handed to a flow is still its login's. It is known by its text, since it may
// have come through other flows, or been kept for an undo.
static Value find_param(const Lazy *lazy, Slice name, Arena *arena) {
    const StepScope *scope = ((const LazyInFrame *)lazy)->scope;
    Value given = find_result(lazy, name, arena);
    if (undoes_login(scope))
        given = find_kept(scope, true, name, given);
    if (given.kind != VALUE_STRING || given.len < SECRET_MIN_INFERRED_SIZE)
        return given;
    for (const LoginResults *login = scope->logins; login < scope->logins + scope->login_count;
         login++) {
        if (login->task == scope->task)
            continue;
        Slice result = name_of_text(&scope->results[login->task], value_text(given));
        for (const RenewedResults *it = login->latest; it && !result.len; it = it->older)
            result = name_of_text(&it->results, value_text(given));
        if (result.len)
            return results_find(results_of(scope, login->task), result);
    }
    return given;
}

static Value params_value(const StepScope *scope, Arena *arena) {
    static const LazyType type = {.field = find_param, .keys = list_names};
    if (scope->login_count == 0)
        return results_value(&scope->frame->params, arena);
    LazyInFrame *view = ARENA_NEW(arena, LazyInFrame);
    *view = (LazyInFrame){{{&type}, &scope->frame->params}, scope};
    return value_lazy(&view->values.lazy);
}

static Value find_task(const Lazy *lazy, Slice name, Arena *arena) {
    const StepScope *scope = ((const LazyTasks *)lazy)->scope;
    uint32_t task = 0;
    if (!plan_find_task(scope->plan, scope->plan->tasks[scope->task].file, name, &task))
        return (Value){0};
    return object_of_one(SLICE("results"), results_value(results_of(scope, task), arena), arena);
}

// Only a task's needs are sure to have ended, so only they are listed.
static Value list_needs(const Lazy *lazy, Arena *arena) {
    const StepScope *scope = ((const LazyTasks *)lazy)->scope;
    const Task *task = &scope->plan->tasks[scope->task];
    Value *names = ARENA_ARRAY(arena, Value, task->need_count);
    for (uint32_t i = 0; i < task->need_count; i++)
        names[i] = value_string(scope->plan->tasks[task->needs[i].task].name);
    return value_list(names, task->need_count);
}

static Value tasks_value(const StepScope *scope, Arena *arena) {
    static const LazyType type = {.field = find_task, .keys = list_needs};
    LazyTasks *tasks = ARENA_NEW(arena, LazyTasks);
    *tasks = (LazyTasks){{&type}, scope};
    return value_lazy(&tasks->lazy);
}

static Value repeat_value(const StepScope *scope, Arena *arena) {
    const Member members[] = {{SLICE("index"), value_integer(arena, scope->repeat_index)},
                              {SLICE("item"), scope->item ? *scope->item : (Value){0}}};
    return value_object(arena, members, scope->item ? 2 : 1);
}

static Value row_value(const StepScope *scope, Arena *arena) {
    const Task *task = &scope->plan->tasks[scope->task];
    task = task->details->undo ? &scope->plan->tasks[task->needs[0].task] : task;
    return task->details->rows ? row_set_value(task->details->rows, task->row, &scope->scope, arena)
                               : (Value){0};
}

static Value look_up(const Scope *base, Name name, Arena *arena) {
    const StepScope *scope = (const StepScope *)base;
    switch (name) {
    case NAME_ENV:
        return scope->plan->files[scope->plan->tasks[scope->task].file].env;
    case NAME_RUN:
        return object_of_one(SLICE("id"), value_string(scope->plan->run_id), arena);
    case NAME_TASKS:
        return tasks_value(scope, arena);
    case NAME_RESULTS:
        return scope->frame ? frame_results_value(scope, arena) : results_value(scope->own, arena);
    case NAME_PARAMS:
        return scope->frame ? params_value(scope, arena) : (Value){0};
    case NAME_FLOW:
        return scope->returned ? results_value(scope->returned, arena) : (Value){0};
    case NAME_ROW:
        return row_value(scope, arena);
    case NAME_REPEAT:
        return repeat_value(scope, arena);
    case NAME_PREVIOUS:
        return scope->previous ? answer_field(scope->previous, NAME_RESPONSE, arena)
                               : value_of_kind(VALUE_NIL);
    case NAME_RESPONSES:
        if (scope->selection.kind == VALUE_LIST)
            return scope->selection;
        return scope->responses ? response_list_lend(scope->responses, arena) : (Value){0};
    default:
        return scope->answer ? answer_field(scope->answer, name, arena) : (Value){0};
    }
}

static Value list_header(const Scope *base, Slice header, Arena *arena) {
    const StepScope *scope = (const StepScope *)base;
    return scope->answer ? answer_header_values(scope->answer, header, arena) : (Value){0};
}

static bool is_secret(const Scope *base, Slice text) {
    return secrecy_knows(((const StepScope *)base)->plan, text);
}

StepScope step_scope_make(const Plan *plan, const Results *results, uint32_t task) {
    return (StepScope){{look_up, list_header, is_secret},
                       .plan = plan,
                       .results = results,
                       .own = &results[task],
                       .task = task};
}
