#include "tui/prompt/prompt_scope.h"

#include "base/file.h"
#include "base/table.h"
#include "plan/format/format.h"
#include "plan/step_kind.h"

// An object in the making, in which the first member of a name counts.
typedef struct {
    VECTOR(Member) members;
    Table seen;
} ObjectBuilder;

static void gather(ObjectBuilder *builder, Member member) {
    if (table_find(&builder->seen, member.key))
        return;
    table_add(&builder->seen, member.key);
    VECTOR_PUSH(&builder->members, member);
}

static Value finish(ObjectBuilder *builder, Arena *arena) {
    Value object = value_object(arena, builder->members.items, builder->members.count);
    VECTOR_FREE(&builder->members);
    table_free(&builder->seen);
    return object;
}

static void gather_all(ObjectBuilder *builder, SharedValue *shared, Arena *arena) {
    Value object = shared_value_hold(shared, arena);
    for (uint32_t i = 0; i < object.len; i++)
        gather(builder, object.members[i]);
}

static Value env_of(const GraphFile *file, Arena *arena) {
    ObjectBuilder env = {0};
    gather_all(&env, file->env, arena);
    for (uint32_t i = file->included_count; i-- > 0;)
        gather_all(&env, file->included_envs[i], arena);
    return finish(&env, arena);
}

static void gather_step(ObjectBuilder *builder, const TaskRun *run, size_t step, Arena *arena) {
    const StepResult *result = scene_step_result(run, (uint32_t)step);
    gather_all(builder, result ? result->captured : NULL, arena);
}

// As the step's assertions read them, and then those that it captured itself.
static Value results_at(const GraphTask *task, const TaskRun *run, size_t step, Arena *arena) {
    const uint32_t caller = step < task->step_count ? task->steps[step].details->caller : 0;
    ObjectBuilder results = {0};
    for (size_t earlier = step; earlier-- > 0;)
        if (task->steps[earlier].details->caller == caller)
            gather_step(&results, run, earlier, arena);
    gather_step(&results, run, step, arena);
    return finish(&results, arena);
}

static Value all_results(const Record *record, uint32_t task, Arena *arena) {
    const GraphTask *described = &record->graph->tasks[task];
    return results_at(described, &record->runs[task], described->step_count, arena);
}

static Value list_across(const Value *rows, size_t row_count, Slice name, Arena *arena) {
    Value *items = ARENA_ARRAY(arena, Value, row_count);
    size_t count = 0;
    for (size_t i = 0; i < row_count; i++) {
        items[count] = value_field(rows[i], name, arena);
        count += items[count].kind != VALUE_ABSENT;
    }
    return value_list(items, count);
}

// Each result as a list, from the rows that have it.
static Value results_of_join(const Record *record, const GraphTask *join, Arena *arena) {
    size_t count = join->need_count;
    Value *rows = ARENA_ARRAY(arena, Value, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = all_results(record, join->needs[i].task, arena);
    ObjectBuilder lists = {0};
    for (const Value *row = rows; row < rows + count; row++) {
        for (uint32_t i = 0; i < row->len; i++) {
            Slice name = row->members[i].key;
            if (!table_find(&lists.seen, name))
                gather(&lists, (Member){name, list_across(rows, count, name, arena)});
        }
    }
    return finish(&lists, arena);
}

static void gather_task(ObjectBuilder *tasks, const Record *record, uint32_t task, Arena *arena) {
    const GraphTask *planned = &record->graph->tasks[task];
    Slice name = graph_own_name(record->graph, task);
    if (planned->row_line || table_find(&tasks->seen, name))
        return;
    Member results = {SLICE("results"), planned->is_join ? results_of_join(record, planned, arena)
                                                         : all_results(record, task, arena)};
    gather(tasks, (Member){arena_copy(arena, name), value_object(arena, &results, 1)});
}

// Those of its own plan, and those of other plans that they need, and so have included.
static Value tasks_seen_from(const Record *record, uint32_t file, Arena *arena) {
    const Graph *graph = record->graph;
    ObjectBuilder tasks = {0};
    for (uint32_t task = 0; task < graph->task_count; task++)
        if (graph->tasks[task].file == file)
            gather_task(&tasks, record, task, arena);
    for (const GraphTask *task = graph->tasks; task < graph->tasks + graph->task_count; task++)
        for (uint32_t i = 0; task->file == file && i < task->need_count; i++)
            gather_task(&tasks, record, task->needs[i].task, arena);
    return finish(&tasks, arena);
}

// Sets those of `values`. They last as long as the arena. A log gives only `run`.
static void take_run_names(const Record *record, const Focus *focus, Value values[NAME_COUNT],
                           Arena *arena) {
    uint32_t file = record->graph->tasks[focus->task].file;
    Member id = {SLICE("id"), value_string(arena_copy(arena, record->graph->run_id))};
    values[NAME_RUN] = value_object(arena, &id, 1);
    if (!record->graph->files[file].env)
        return;
    values[NAME_ENV] = env_of(&record->graph->files[file], arena);
    values[NAME_RESULTS] = results_at(&record->graph->tasks[focus->task],
                                      &record->runs[focus->task], focus->step, arena);
    values[NAME_ROW] = shared_value_hold(focus->result ? focus->result->row : NULL, arena);
    values[NAME_PARAMS] = shared_value_hold(focus->result ? focus->result->params : NULL, arena);
    values[NAME_TASKS] = tasks_seen_from(record, file, arena);
}

static Value look_up(const Scope *base, Name name, Arena *arena) {
    const PromptScope *scope = (const PromptScope *)base;
    if (name >= NAME_RESPONSES)
        return scope->fixed[name];
    if (!scope->answer.transcript)
        return (Value){.text = "this task has no exchange"};
    return answer_field(&scope->answer, name, arena);
}

static Value list_header(const Scope *base, Slice header, Arena *arena) {
    const Answer *answer = &((const PromptScope *)base)->answer;
    return answer->transcript ? answer_header_values(answer, header, arena) : (Value){0};
}

static Transcript *hold(PromptScope *scope, Transcript *transcript) {
    transcript_release_with(transcript_retain(transcript), &scope->arena);
    scope->hides_strings |= transcript->hides_strings;
    scope->is_altered |= transcript_response(transcript)->body.logged != NULL;
    return transcript;
}

// The exchanges of one call may lie between those of others, and end with its answer.
static Answer answer_at(PromptScope *scope, const TaskRun *run, size_t first, size_t index) {
    Transcript *transcript = run->details->transcripts.items[index].transcript;
    VECTOR(Transcript *) hops = {0};
    for (size_t i = first; i < index; i++) {
        Transcript *earlier = run->details->transcripts.items[i].transcript;
        if (earlier->call == transcript->call && earlier->role == ROLE_REDIRECT)
            VECTOR_PUSH(&hops, hold(scope, earlier));
    }
    Answer answer = {
        .type = scope->answer.type,
        .transcript = hold(scope, transcript),
        .hops = arena_duplicate(&scope->arena, hops.items, hops.count * sizeof(Transcript *)),
        .hop_count = hops.count,
        .item = transcript->call < scope->items.len ? &scope->items.items[transcript->call] : NULL};
    VECTOR_FREE(&hops);
    return answer;
}

static void take_responses(PromptScope *scope, const TaskRun *run, uint32_t step) {
    size_t first = scene_step_start(run, step), end = scene_step_start(run, step + 1);
    Value *responses = ARENA_ARRAY(&scope->arena, Value, end - first);
    size_t *first_hops = MEMORY_ARRAY(size_t, end - first + 1); // by call, and from 1
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const Transcript *transcript = run->details->transcripts.items[i].transcript;
        size_t *first_hop =
            &first_hops[transcript->call < end - first ? transcript->call : end - first];
        if (transcript->role == ROLE_REDIRECT && !*first_hop)
            *first_hop = i + 1;
        if (transcript->role != ROLE_FINAL)
            continue;
        Answer answer = answer_at(scope, run, *first_hop ? *first_hop - 1 : i, i);
        responses[count++] = answer_field(&answer, NAME_RESPONSE, &scope->arena);
        scope->lacks_bodies |= body_is_partial(transcript_response(transcript)->body);
        scope->lacks_request_body |= body_is_partial(transcript_request(transcript)->body);
    }
    free(first_hops);
    scope->fixed[NAME_RESPONSES] = value_list(responses, count);
}

static void take_exchange(PromptScope *scope, const TaskRun *run, const Focus *focus) {
    scope->answer = focus->is_unsent || focus->is_live
                        ? (Answer){scope->answer.type, .transcript = hold(scope, focus->transcript)}
                        : answer_at(scope, run, scene_step_start(run, focus->step), focus->index);
    scope->lacks_body = body_is_partial(transcript_response(focus->transcript)->body);
    scope->lacks_request_body = body_is_partial(transcript_request(focus->transcript)->body);
}

// Those of the first kind where there is no call yet.
static const AnswerType *answers_of(const Transcript *transcript) {
    for (const StepKind *const *kind = step_kinds; *kind; kind++)
        if (!transcript || slice_is(transcript->kind, (*kind)->key->name))
            return step_kind_answers(*kind);
    return &answer_type_bare;
}

PromptScope *prompt_scope_new(const Scene *scene) {
    const Focus focus = scene_focus(scene);
    const Record *record = scene->record;
    const TaskRun *run = &record->runs[focus.task];
    const GraphFile *file = &record->graph->files[record->graph->tasks[focus.task].file];
    StepMode mode = scene_step_mode(run, focus.step);
    PromptScope *scope = MEMORY_NEW(PromptScope);
    scope->base = (Scope){.lookup = look_up, .header_values = list_header};
    scope->answer.type = answers_of(focus.transcript);
    scope->directory = arena_copy(&scope->arena, file_directory(file->location));
    scope->is_log = !file->env;
    scope->repeats = step_mode_repeats(mode);
    take_run_names(record, &focus, scope->fixed, &scope->arena);
    scope->items = shared_value_hold(focus.result ? focus.result->items : NULL, &scope->arena);
    if (focus.transcript)
        take_exchange(scope, run, &focus);
    if (!scope->repeats)
        scope->no_responses = "only a step that repeats has responses";
    else if (!focus.result)
        scope->no_responses = "responses is not complete until the step has ended";
    else if (figures_are_of_load(focus.result->figures) &&
             focus.result->figures->kept_count < focus.result->calls)
        scope->no_responses = "only a sample of this step's responses was kept";
    else
        take_responses(scope, run, focus.step);
    return scope;
}

void prompt_scope_free(PromptScope *scope) {
    if (scope)
        arena_free(&scope->arena);
    free(scope);
}

// An answer from part of a body, or from a name that is not there, could be false.
static const char *what_it_lacks(const PromptScope *scope, const ExprFacts *facts, Arena *arena) {
    for (Name name = NAME_RESPONSES + 1; name < NAME_COUNT; name++)
        if (facts->names & NAME_BIT(name) && scope->fixed[name].kind == VALUE_ABSENT)
            return arena_format(arena,
                                scope->is_log ? "a log does not hold %s" : "%s is not known here",
                                name_text(name))
                .data;
    bool reads_all = facts->names & NAME_BIT(NAME_RESPONSES);
    if (reads_all && scope->no_responses)
        return scope->no_responses;
    if (reads_all && scope->is_log && slice_contains(facts->source, SLICE("it." ANSWER_ITEM_KEY)))
        return "a log does not hold the items of `over`";
    if (facts->response_fields & names_with(FIELD_IS_CONTENT) &&
        (scope->lacks_body || (reads_all && scope->lacks_bodies)))
        return scope->is_log ? "the log does not hold the whole body"
                             : "the body was dropped to save memory; r fetches it again";
    if (facts->response_fields & names_with(FIELD_IS_SENT) && scope->lacks_request_body &&
        slice_contains(facts->source, SLICE("body")))
        return "the request's body was not kept whole";
    return NULL;
}

const Expr *prompt_scope_compile(const PromptScope *scope, Slice source, Arena *arena,
                                 Error *error) {
    ExprCompiler *compiler = expr_compiler_new(arena);
    const Expr *expr = expr_compile(compiler, source, scope->directory, error);
    expr_compiler_free(compiler);
    const char *lack = expr ? what_it_lacks(scope, expr_facts(expr), arena) : NULL;
    if (lack)
        error_set(error, arena, "%s", lack);
    return lack ? NULL : expr;
}

Inspected prompt_scope_probe(PromptScope *scope, const Expr *expr, Arena *arena) {
    Answer *answer = &scope->answer;
    answer->accepts_cut = expr_facts(expr)->named_fields & names_with(FIELD_ACCEPTS_CUT);
    if (answer->transcript)
        answer_build_body(answer, expr_facts(expr)->response_fields, &scope->arena);
    // Evaluation rewinds its arena, which must not take the explanation with it.
    Arena *work = ARENA_NEW(arena, Arena);
    arena_free_with(work, arena);
    return expr_inspect(expr, &(Evaluation){.scope = &scope->base, .arena = work},
                        scope->is_abandoned, arena);
}

Value prompt_scope_evaluate(PromptScope *scope, Slice source, Arena *arena) {
    Error error = {0};
    const Expr *expr = prompt_scope_compile(scope, source, arena, &error);
    return expr ? prompt_scope_probe(scope, expr, arena).value : (Value){0};
}

PromptScope *prompt_scope_of_request(const Scene *scene) {
    PromptScope *scope = prompt_scope_new(scene);
    uint32_t task = scene->tasks.selected.task;
    scope->is_of_request = true;
    scope->fixed[NAME_RESPONSES] = (Value){0};
    scope->fixed[NAME_RESULTS] = all_results(scene->record, task, &scope->arena);
    return scope;
}

void prompt_scope_take_tasks(PromptScope *scope, const Scene *scene) {
    const Graph *graph = scene->record->graph;
    if (graph->task_count)
        scope->fixed[NAME_TASKS] = tasks_seen_from(
            scene->record, graph->tasks[scene->tasks.selected.task].file, &scope->arena);
}
