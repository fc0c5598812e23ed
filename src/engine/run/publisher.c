#include "run/publisher.h"

#include "plan/format/format.h"
#include "record/transcript.h"
#include "secrets/secret_name.h"

typedef struct {
    GraphFile *items;
    uint32_t count;
    uint32_t *places; // of the plan's files among them
} Files;

// `lent` has what each file declares, once some file has included it.
static void copy_env(const Plan *plan, const PlanFile *file, SharedValue **lent, GraphFile *copy,
                     Arena *arena) {
    SharedValue **included = ARENA_ARRAY(arena, SharedValue *, file->includes.count);
    for (uint32_t i = 0; i < file->includes.count; i++) {
        uint32_t index = file->includes.items[i];
        if (plan->files[index].declared_env.len == 0)
            continue;
        if (!lent[index])
            lent[index] = shared_value_new(plan->files[index].declared_env, arena);
        included[copy->included_count++] = lent[index];
    }
    copy->included_envs = included;
    copy->env = shared_value_new(file->env, arena);
}

// A file that only lends its env and defaults is no plan to a reader.
static Files copy_files(const Plan *plan, bool with_env, Arena *arena) {
    Files files = {.items = ARENA_ARRAY(arena, GraphFile, plan->file_count),
                   .places = ARENA_ARRAY(arena, uint32_t, plan->file_count)};
    SharedValue **lent = ARENA_ARRAY(arena, SharedValue *, plan->file_count);
    for (uint32_t i = 0; i < plan->file_count; i++) {
        const PlanFile *file = &plan->files[i];
        files.places[i] = files.count;
        if (!file->has_tasks)
            continue;
        GraphFile *copy = &files.items[files.count++];
        *copy = (GraphFile){arena_copy(arena, file->name), arena_copy(arena, file->path),
                            arena_copy(arena, file->location), .digest = file->digest,
                            .base_url = arena_copy(arena, file->base_url)};
        if (with_env)
            copy_env(plan, file, lent, copy, arena);
    }
    return files;
}

static Slice copy_unless_empty(Interner *interner, Slice text) {
    return text.len ? interner_copy(interner, text) : SLICE("");
}

static bool yields_secret(const Task *task) {
    for (const Step *step = task->steps; step < task->steps + task->step_count; step++)
        for (size_t i = 0; i < step->capture_count; i++)
            if (step->captures[i].secrecy != SECRECY_NONE)
                return true;
    return false;
}

static Slice shown_name(const Plan *plan, const Task *task, const Files *files, Arena *arena) {
    return files->count == 1 ? arena_copy(arena, task->name) : plan_full_name(plan, task, arena);
}

static Slice title_of(const Step *step, Interner *interner) {
    if (!step->kind->write_title)
        return slice_of(step->kind->key->name);
    Buffer target = {0}, words = {0};
    buffer_append(&words, step->kind->write_title(step, &target));
    buffer_append_byte(&words, ' ');
    buffer_append(&words, buffer_slice(&target));
    Slice title = interner_copy(interner, buffer_slice(&words));
    buffer_free(&target);
    buffer_free(&words);
    return title;
}

static GraphStep copy_step(const Plan *plan, const Task *task, uint32_t index, bool with_title,
                           Interner *interner) {
    const Step *step = &task->steps[index];
    const FlowCall *call = step->details->call;
    const GraphStepDetails details = {
        .title = with_title ? title_of(step, interner) : SLICE(""),
        .text = copy_unless_empty(interner, step->details->text),
        .number = step->number == index + 1 ? 0 : step->number,
        .caller = step->caller,
        .flow = call ? interner_copy(interner, call->flow) : SLICE(""),
        .path = step->file == task->file ? SLICE("")
                                         : interner_copy(interner, plan->files[step->file].path),
    };
    return (GraphStep){copy_unless_empty(interner, step->name), INTERN(interner, &details),
                       step->line};
}

static const GraphTaskDetails *copy_details(const Task *task, Interner *interner) {
    const TaskDetails *from = task->details;
    VECTOR(Slice) tags = {0};
    for (uint32_t i = 0; i < from->tag_count; i++)
        VECTOR_PUSH(&tags, interner_copy(interner, from->tags[i]));
    const GraphTaskDetails details = {
        .holds = INTERN_ARRAY(interner, from->holds, from->hold_count),
        .tags = INTERN_ARRAY(interner, tags.items, tags.count),
        .hold_count = from->hold_count,
        .tag_count = from->tag_count,
        .row_path = plan_is_row(task) ? interner_copy(interner, from->rows->path) : SLICE(""),
        .missing_secret = copy_unless_empty(interner, from->missing_secret),
    };
    VECTOR_FREE(&tags);
    return INTERN(interner, &details);
}

// To a reader only a join needs rows, so the undo of a row needs `join`, the last before it.
static GraphTask copy_task(const Plan *plan, const Task *task, const Files *files, uint32_t join,
                           bool with_titles, Interner *interner) {
    Arena *arena = interner->arena;
    GraphEdge *needs = ARENA_ARRAY(arena, GraphEdge, task->need_count);
    for (uint32_t i = 0; i < task->need_count; i++)
        needs[i] =
            (GraphEdge){task->needs[i].task, copy_unless_empty(interner, task->needs[i].results)};
    if (task->details->undo && plan_is_row(&plan->tasks[needs[0].task]))
        needs[0].task = join;
    GraphStep *steps = ARENA_ARRAY(arena, GraphStep, task->step_count);
    for (uint32_t i = 0; i < task->step_count; i++)
        steps[i] = copy_step(plan, task, i, with_titles, interner);
    return (GraphTask){
        .name = shown_name(plan, task, files, arena),
        .file = files->places[task->file],
        .line = task->line,
        .needs = needs,
        .steps = steps,
        .details = copy_details(task, interner),
        .need_count = task->need_count,
        .step_count = task->step_count,
        .row_line = plan_is_row(task) ? task->details->rows->lines[task->row] : 0,
        .ordinal = task->ordinal,
        .is_join = task->is_join,
        .yields_secret = yields_secret(task),
    };
}

// A row shares all but its name and place with the one before it.
static GraphTask *copy_tasks(const Plan *plan, const Files *files, bool with_titles, Arena *arena) {
    GraphTask *tasks = ARENA_ARRAY(arena, GraphTask, plan->task_count);
    Interner interner = {.arena = arena};
    for (uint32_t i = 0, join = 0; i < plan->task_count; i++) {
        const Task *task = &plan->tasks[i];
        join = task->is_join ? i : join;
        if (!plan_is_row(task) || task[-1].is_join) {
            tasks[i] = copy_task(plan, task, files, join, with_titles, &interner);
            continue;
        }
        tasks[i] = tasks[i - 1];
        tasks[i].name = shown_name(plan, task, files, arena);
        tasks[i].row_line = task->details->rows->lines[task->row];
        tasks[i].ordinal = task->ordinal;
    }
    return tasks;
}

// A selection of tasks that have no contract is not measured against that of others. All shards
// must have the same.
static ContractOutlines copy_contracts(const Plan *plan, Arena *arena) {
    bool applies = plan->shard.count > 1;
    for (uint32_t i = 0; plan->contracts && !applies && i < plan->task_count; i++)
        applies = plan->files[plan->tasks[i].file].contract != NULL;
    if (!plan->contracts || !applies)
        return (ContractOutlines){0};
    ContractOutline *outlines = ARENA_ARRAY(arena, ContractOutline, plan->contracts->number + 1);
    for (const PlanContract *it = plan->contracts; it; it = it->previous)
        outlines[it->number] = outline_copy(contract_outline(it->contract), arena);
    return (ContractOutlines){outlines, plan->contracts->number + 1};
}

Graph *plan_graph_make(const Plan *plan, bool is_detailed) {
    Arena arena = {0};
    Files files = copy_files(plan, is_detailed, &arena);
    Slice *holds = ARENA_ARRAY(&arena, Slice, plan->hold_count);
    for (uint32_t i = 0; i < plan->hold_count; i++)
        holds[i] = arena_copy(&arena, plan->holds[i]);
    GraphTask *tasks = copy_tasks(plan, &files, is_detailed, &arena);
    Graph *graph = ARENA_NEW(&arena, Graph);
    *graph = (Graph){.arena = arena,
                     .files = files.items,
                     .tasks = tasks,
                     .holds = holds,
                     .file_count = files.count,
                     .task_count = plan->task_count,
                     .hold_count = plan->hold_count,
                     .run_id_is_given = plan->run_id_is_given,
                     .shard = plan->shard,
                     .fingerprint = plan->fingerprint};
    graph->run_id = arena_copy(&graph->arena, plan->run_id);
    graph->contracts = copy_contracts(plan, &graph->arena);
    return graph;
}

enum { MAX_UNREAD_BYTES = 32 << 20, TRANSCRIPT_OVERHEAD = 2 << 10 };

static bool holds_secret(const SecretFinder *finder, Slice content_type, Slice bytes) {
    Publisher *publisher = (Publisher *)finder;
    pthread_mutex_lock(&publisher->secrets_lock);
    bool finds = scrubber_finds(publisher->secrets, content_type, bytes);
    pthread_mutex_unlock(&publisher->secrets_lock);
    return finds;
}

Publisher publisher_make(Ring *events, Keep keep) {
    return (Publisher){{holds_secret},
                       events,
                       keep,
                       clock_now(),
                       .secrets_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
                       .secrets = scrubber_new()};
}

void publisher_free(Publisher *publisher) {
    scrubber_free(publisher->secrets);
}

bool publisher_is_ahead(const Publisher *publisher) {
    return ring_weight(publisher->events) > MAX_UNREAD_BYTES;
}

static void publish(Publisher *publisher, Event event) {
    const Transcript *transcript = event.kind == EVENT_TRANSCRIPT ? event.sent.transcript : NULL;
    event.at =
        (publisher->resting_since ? publisher->resting_since : clock_now()) - publisher->began;
    ring_push(publisher->events, &event,
              transcript ? TRANSCRIPT_OVERHEAD + transcript_request(transcript)->body.size +
                               transcript_response(transcript)->body.size
                         : 0);
}

static Blob *blob_of(Slice bytes) {
    Buffer copy = {.ceiling = bytes.len}; // so that it takes no spare room
    buffer_append(&copy, bytes);
    return blob_adopt(&copy);
}

static void publish_secret(Publisher *publisher, Slice name, Slice value) {
    pthread_mutex_lock(&publisher->secrets_lock);
    if (scrubber_add(publisher->secrets, name, value))
        publish(publisher, (Event){.kind = EVENT_SECRET,
                                   .secret = {name.len ? blob_of(name) : NULL, blob_of(value)}});
    pthread_mutex_unlock(&publisher->secrets_lock);
}

void publisher_plan(Publisher *publisher, const Plan *plan, const Fingerprint *fingerprints) {
    if (publisher->resting_since) {
        publisher->began += clock_now() - publisher->resting_since;
        publisher->resting_since = 0;
    }
    Graph *graph = plan_graph_make(plan, publisher->keep.passed_values);
    for (uint32_t task = 0; fingerprints && task < plan->task_count; task++)
        graph->tasks[task].fingerprint =
            fingerprints[task].requests << 32 | fingerprints[task].checks >> 32;
    graph->wall_origin = clock_wall() - (clock_now() - publisher->began);
    publish(publisher, (Event){.kind = EVENT_GRAPH, .graph = graph});
    for (size_t i = 0; i < plan->secrets.count; i++)
        publish_secret(publisher, plan->secrets.items[i].name, plan->secrets.items[i].value);
}

void publisher_rerun(Publisher *publisher, uint32_t task) {
    publish(publisher, (Event){.kind = EVENT_RERUN, .task = task});
}

void publisher_debug(Publisher *publisher, uint32_t task, DebugChange change) {
    publish(publisher, (Event){.kind = EVENT_DEBUG, .task = task, .debug = change});
}

void publisher_task(Publisher *publisher, uint32_t task, TaskChange change) {
    publish(publisher, (Event){.kind = EVENT_TASK, .task = task, .change = change});
}

static void publish_list(Publisher *publisher, Slice name, SecretList *list) {
    for (size_t i = 0; i < list->texts.count; i++)
        publish_secret(publisher, name, list->texts.items[i]);
    secret_list_free(list);
}

void publisher_capture(Publisher *publisher, const Capture *capture, Value value) {
    SecretList list = {0};
    if (capture->secrecy == SECRECY_NONE)
        secret_list_add_marked(&list, secret_value_under(capture->name, value, &list.arena));
    else
        secret_list_add_all(&list, value,
                            capture->secrecy == SECRECY_DECLARED ? 1 : SECRET_MIN_INFERRED_SIZE);
    publish_list(publisher, capture->name, &list);
}

void publisher_credentials(Publisher *publisher, const Transcript *transcript) {
    SecretList list = {0};
    transcript_secrets_of_request(transcript, &list);
    publish_list(publisher, SLICE(""), &list);
}

void publisher_response_secrets(Publisher *publisher, const Transcript *transcript) {
    SecretList list = {0};
    transcript_secrets_of_response(transcript, &list);
    publish_list(publisher, SLICE(""), &list);
}

void publisher_settle(const Publisher *publisher, Transcript *transcript) {
    transcript->timing.started -= publisher->began;
}

void publisher_received(Publisher *publisher, Transcript *transcript) {
    publisher_response_secrets(publisher, transcript);
    publisher_settle(publisher, transcript);
}

void publisher_progress(Publisher *publisher, uint32_t task, Progress progress) {
    if (progress.snapshot) {
        publisher_received(publisher, progress.snapshot);
        progress.snapshot->timing.deadline -= publisher->began;
    }
    publish(publisher, (Event){.kind = EVENT_PROGRESS, .task = task, .progress = progress});
}

void publisher_transcript_again(Publisher *publisher, uint32_t task, uint32_t step,
                                Transcript *transcript) {
    if (publisher->keep.transcripts)
        publish(publisher, (Event){.kind = EVENT_TRANSCRIPT,
                                   .task = task,
                                   .sent = {step, transcript_retain(transcript)}});
}

void publisher_step(Publisher *publisher, uint32_t task, StepResult *result) {
    if (result->state != STATE_PASSED || result->retries || result->visits.count ||
        result->renewed_count || result->cut_bodies || result->dropped_cookies ||
        figures_are_of_load(result->figures) || publisher->keep.passed_steps)
        publish(publisher, (Event){.kind = EVENT_STEP, .task = task, .step = result});
    else
        step_result_free(result);
}

void publisher_poll(Publisher *publisher, uint32_t task, const StepResult *result, Nanos deadline) {
    if (!publisher->keep.progress)
        return;
    StepResult *copy = step_result_copy_verdicts(result);
    copy->mode = STEP_POLL;
    copy->deadline = deadline - publisher->began;
    publish(publisher, (Event){.kind = EVENT_POLL, .task = task, .step = copy});
}

void publisher_figures(Publisher *publisher, uint32_t task, StepResult *so_far) {
    publish(publisher, (Event){.kind = EVENT_POLL, .task = task, .step = so_far});
}

void publisher_end(Publisher *publisher, int signal) {
    publish(publisher, (Event){.kind = EVENT_END, .signal = signal});
    publisher->resting_since = clock_now();
}
