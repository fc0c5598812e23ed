#include "record/record.h"

#include "record/coverage.h"
#include "record/transcript.h"

// A run is shown with the steps that it ran, whatever the plan says now.
static void keep_old_steps(GraphTask *task, const GraphTask *old, Arena *arena) {
    GraphStep *steps = graph_copy_steps(old, arena);
    for (uint32_t i = 0; i < old->step_count; i++)
        steps[i].line +=
            steps[i].details->caller || steps[i].details->path.len ? 0 : task->line - old->line;
    task->steps = steps;
    task->step_count = old->step_count;
    task->fingerprint = old->fingerprint;
}

static void follow_lines(StepResult *result, uint32_t shift) {
    for (size_t i = 0; i < result->verdict_count; i++)
        result->verdicts[i].line += shift;
    result->error_line += result->error_line ? shift : 0;
}

static void carry_over(TaskRun *run, GraphTask *task, const GraphTask *old, Graph *graph,
                       const uint32_t *successors) {
    run->is_stale = run->started_at >= 0 &&
                    (task->fingerprint != old->fingerprint || task->step_count != old->step_count);
    run->has_stale_requests = run->is_stale && (task->fingerprint ^ old->fingerprint) >> 32;
    if (run->is_stale)
        keep_old_steps(task, old, &graph->arena);
    for (size_t i = 0; i < run->details->steps.count; i++) {
        uint32_t step = run->details->steps.items[i]->step;
        follow_lines(run->details->steps.items[i], task->steps[step].line - old->steps[step].line);
    }
    if (run->now.state == STATE_WAITING)
        run->now.wait = WAIT_TASKS;
    run->now = task_change_move(run->now, successors);
}

static void move_retried(Record *record, const uint32_t *successors) {
    size_t kept = 0;
    for (size_t i = 0; i < record->retried.count; i++) {
        Retried retried = record->retried.items[i];
        if (retried.run != record->runs[retried.task].number)
            continue;
        retried.task = successors[retried.task];
        if (retried.task != GRAPH_NO_TASK)
            record->retried.items[kept++] = retried;
    }
    record->retried.count = kept;
}

static void move_finished(Record *record, const uint32_t *successors) {
    size_t kept = 0;
    for (size_t i = 0; i < record->finished.count; i++) {
        uint32_t old = record->finished.items[i];
        if (successors[old] != GRAPH_NO_TASK && state_is_final(record->runs[old].now.state))
            record->finished.items[kept++] = successors[old];
    }
    record->finished.count = kept;
}

static void move_runs(Record *record, Graph *graph, TaskRun *runs) {
    uint32_t *successors = graph_match(record->graph, graph);
    move_retried(record, successors);
    move_finished(record, successors);
    for (uint32_t old = 0; old < record->graph->task_count; old++) {
        uint32_t task = successors[old];
        if (task == GRAPH_NO_TASK) {
            task_run_empty(&record->runs[old]);
            continue;
        }
        runs[task] = record->runs[old];
        carry_over(&runs[task], &graph->tasks[task], &record->graph->tasks[old], graph, successors);
    }
    free(successors);
}

// Takes over the graph, and frees the one before it.
static void take_graph(Record *record, Graph *graph) {
    TaskRun *runs = MEMORY_ARRAY(TaskRun, graph->task_count);
    if (record->graph)
        move_runs(record, graph, runs);
    free(record->runs);
    graph_free(record->graph);
    record->runs = runs;
    record->graph = graph;
    record->graph_count++;
    record->totals = (Totals){0};
    record->requests = record->held_back = 0;
    for (TaskRun *run = runs; run < runs + graph->task_count; run++) {
        if (run->number == 0) {
            *run = task_run_make(record->id_count++, 1);
            run->asked_at = record->graph_count > 1 ? record->elapsed : 0;
        }
        run->is_held_back = false;
        if (graph->tasks[run - runs].is_join)
            continue;
        record->totals.all++;
        record->totals.tasks[run->now.state]++;
        record->totals.not_run += run->now.cause == CAUSE_NOT_RUN;
        record->totals.requests += run->now.requests;
        record->requests += run->requests_heard;
    }
    body_budget_recount(record);
}

static void hide_strings(Transcript *transcript, const StepResult *result, SecretList *list) {
    if (transcript->hides_strings)
        return;
    transcript->hides_strings = true;
    const Part *response = transcript_response(transcript);
    secret_list_add_body(list, (TypedBody){.bytes = response->body.bytes, .key = SECRET_NAME_ALL});
    for (size_t i = 0; result->lost_in_headers && i < response->fields.count; i++)
        secret_list_add_if_token(list, response->fields.items[i].value);
}

static void hide_in_step(const KeptTranscript *kept, size_t count, const StepResult *result,
                         SecretList *list) {
    for (; count > 0 && kept[count - 1].step == result->step; count--)
        hide_strings(kept[count - 1].transcript, result, list);
}

static void search_values(const Explanation *explanation, bool hides_strings, SecretList *list) {
    for (size_t i = 0; i < explanation->line_count; i++) {
        const ExplanationLine *line = &explanation->lines[i];
        // The step's result is the record's by now.
        Piece *pieces = (Piece *)line->pieces;
        for (Piece *piece = pieces; piece < pieces + line->piece_count; piece++) {
            if (piece->kind != PIECE_VALUE)
                continue;
            if (hides_strings && ascii_is_one_of(slice_at(piece->text, 0), "{[\""))
                piece->key = SECRET_NAME_ALL;
            if (explanation->outcome != OUTCOME_HELD)
                secret_list_add_body(list, (TypedBody){.bytes = piece->text, .key = piece->key});
        }
    }
}

static void search_step(TaskRun *run, const StepResult *result, SecretList *list) {
    for (size_t i = 0; result->lost_secret && i < result->shown_count; i++)
        hide_strings(result->shown[i], result, list);
    for (size_t i = 0; i < result->verdict_count; i++)
        search_values(&result->verdicts[i].explanation, result->lost_secret, list);
    if (result->lost_secret) {
        hide_in_step(run->details->awaiting_secrets.items, run->details->awaiting_secrets.count,
                     result, list);
        hide_in_step(run->details->transcripts.items, run->details->transcripts.count, result,
                     list);
    }
}

// The engine publishes no result for most steps that pass, so the next step's transcript ends one
// too.
static void await_secret(TaskRun *run, bool yields_secret, KeptTranscript sent) {
    sent.transcript->hides_strings = false; // an earlier run of the task may have set it
    if (!yields_secret)
        return;
    RunDetails *details = task_run_edit(run);
    if (details->awaiting_secrets.count && details->awaiting_secrets.items[0].step != sent.step)
        task_run_stop_awaiting(run);
    // One that nothing else holds can no longer be shown.
    while (details->awaiting_secrets.count &&
           atomic_load(&details->awaiting_secrets.items[details->awaiting_secrets.count - 1]
                            .transcript->references) == 1)
        transcript_release(
            details->awaiting_secrets.items[--details->awaiting_secrets.count].transcript);
    VECTOR_PUSH(&details->awaiting_secrets,
                (KeptTranscript){sent.step, transcript_retain(sent.transcript)});
}

static void add_secret(Record *record, Slice text, Nanos at) {
    if (!scrubber_add(record->scrubber, SLICE(""), text))
        return;
    Buffer copy = {0};
    buffer_append(&copy, text);
    record_apply(record,
                 &(Event){.kind = EVENT_SECRET, .at = at, .secret.value = blob_adopt(&copy)});
}

// Learns those that the engine did not look for, as if an EVENT_SECRET had come first for each, and
// hides the strings of the bodies in which a secret result was not found.
static void learn_secrets(Record *record, const Event *event) {
    if (scrubber_is_off(record->scrubber))
        return;
    SecretList list = {0};
    if (event->kind == EVENT_STEP || event->kind == EVENT_POLL)
        search_step(&record->runs[event->task], event->step, &list);
    else if (event->kind == EVENT_TRANSCRIPT)
        await_secret(&record->runs[event->task], record->graph->tasks[event->task].yields_secret,
                     (KeptTranscript){event->sent.step, event->sent.transcript});
    else if (event->kind == EVENT_TASK && state_is_final(event->change.state))
        task_run_stop_awaiting(&record->runs[event->task]);
    for (size_t i = 0; i < list.texts.count; i++)
        add_secret(record, list.texts.items[i], event->at);
    secret_list_free(&list);
}

Record *record_new(void) {
    Record *record = MEMORY_NEW(Record);
    record->scrubber = scrubber_new();
    return record;
}

void record_retain(Record *record, size_t body_budget) {
    record->retains = true;
    record->budget.limit = body_budget;
}

void record_free(Record *record) {
    for (uint32_t task = 0; record->graph && task < record->graph->task_count; task++)
        task_run_empty(&record->runs[task]);
    free(record->runs);
    graph_free(record->graph);
    scrubber_free(record->scrubber);
    body_budget_free(&record->budget);
    VECTOR_FREE(&record->retried);
    renewals_free(&record->renewals);
    VECTOR_FREE(&record->visits);
    arena_free(&record->visit_names);
    VECTOR_FREE(&record->finished);
    VECTOR_FREE(&record->listeners);
    free(record);
}

void record_listen(Record *record, RecordListener *listener) {
    VECTOR_PUSH(&record->listeners, listener);
}

// A step with `for` publishes only a sample of its requests.
static void hear_of_requests(Record *record, TaskRun *run, uint32_t at_least) {
    if (at_least <= run->requests_heard)
        return;
    record->requests += at_least - run->requests_heard;
    run->requests_heard = at_least;
}

static void change_task(Record *record, uint32_t task, TaskChange change, Nanos at) {
    TaskRun *run = &record->runs[task];
    if (!record->graph->tasks[task].is_join) {
        record->totals.tasks[run->now.state]--;
        record->totals.tasks[change.state]++;
        record->totals.not_run += change.cause == CAUSE_NOT_RUN;
    }
    record->totals.requests += change.requests;
    hear_of_requests(record, run, change.requests);
    task_run_change(run, change, at);
}

// A log has a task's steps at its end, so they may come out of order.
static void note_retried(Record *record, Retried retried) {
    VECTOR_PUSH(&record->retried, retried);
    Retried *list = record->retried.items;
    size_t place = record->retried.count - 1;
    for (; place > 0 && list[place - 1].at > retried.at; place--)
        list[place] = list[place - 1];
    list[place] = retried;
}

static void take_step(Record *record, const Event *event) {
    TaskRun *run = &record->runs[event->task];
    StepResult *result = event->step;
    RunDetails *details = task_run_edit(run);
    VECTOR_PUSH(&details->steps, result);
    task_run_poll(run, NULL);
    coverage_note(record, run, result->visits);
    for (size_t i = 0; i < result->renewed_count; i++)
        renewals_add(&record->renewals, result->renewed[i]);
    if (result->retries)
        note_retried(record,
                     (Retried){event->task, run->number, result->step, result->retries, event->at});
}

static void take_transcript(Record *record, const Event *event) {
    TaskRun *run = &record->runs[event->task];
    const Transcript *transcript = event->sent.transcript;
    // A call with no part, such as a sleep, has sent nothing, and a message is no request.
    const bool is_request = transcript->part_count > 0 &&
                            (transcript_is_http(transcript) ||
                             !slice_is_among(transcript->kind, "send receive grpcEnd listen"));
    record->requests += is_request;
    run->requests_heard += is_request;
    run->transcripts_heard++;
    if (run->details->progress.snapshot &&
        run->details->progress.snapshot->call == event->sent.transcript->call)
        task_run_drop_snapshot(run);
    if (!record->retains)
        return;
    Transcript *kept = transcript_compact(event->sent.transcript, true);
    RunDetails *details = task_run_edit(run);
    VECTOR_PUSH(&details->transcripts, (KeptTranscript){event->sent.step, kept});
    body_budget_add(record, event->task);
}

static void take_debug(Record *record, uint32_t task, DebugChange change) {
    if (change.kind == DEBUG_PAUSED) {
        record->is_paused = change.is_on;
        return;
    }
    task_run_debug(&record->runs[task], change, record->elapsed);
    uint32_t step = change.is_on ? 1 : (uint32_t)-1;
    record->held_back += change.kind == DEBUG_HELD_BACK ? step : 0;
    record->stopped += change.kind == DEBUG_STOPPED ? step : 0;
    record->stop_count += change.kind == DEBUG_STOPPED && change.is_on;
}

static void update(Record *record, const Event *event) {
    record->version++;
    record->elapsed = event->at;
    switch (event->kind) {
    case EVENT_GRAPH:
        record->began = clock_now() - event->at;
        if (record->ended)
            renewals_free(&record->renewals);
        record->ended = false;
        take_graph(record, event->graph);
        break;
    case EVENT_RERUN:
        task_run_restart(&record->runs[event->task]);
        record->runs[event->task].asked_at = event->at;
        break;
    case EVENT_SECRET:
        record->secrets++;
        scrubber_add(record->scrubber,
                     event->secret.name ? blob_bytes(event->secret.name) : (Slice){0},
                     blob_bytes(event->secret.value));
        break;
    case EVENT_TASK:
        change_task(record, event->task, event->change, event->at);
        break;
    case EVENT_TRANSCRIPT:
        take_transcript(record, event);
        break;
    case EVENT_PROGRESS:
        if (event->progress.doing == DOING_BACKGROUND)
            body_budget_replace(record, event->task, event->progress);
        else
            task_run_progress(&record->runs[event->task], event->progress, event->at);
        break;
    case EVENT_POLL:
        if (event->step->figures)
            hear_of_requests(record, &record->runs[event->task], event->step->calls);
        task_run_poll(&record->runs[event->task], event->step);
        break;
    case EVENT_STEP:
        take_step(record, event);
        break;
    case EVENT_DEBUG:
        take_debug(record, event->task, event->debug);
        break;
    case EVENT_END:
        record->ended = true;
        record->signal = event->signal;
        record->is_unfinished = event->is_unfinished;
        break;
    }
}

static void finish_task(Record *record, uint32_t task) {
    TaskRun *run = &record->runs[task];
    if (!record->retains) {
        task_run_empty(run);
        return;
    }
    for (size_t i = 0; i < run->details->steps.count; i++)
        step_result_hide(run->details->steps.items[i]);
    if (run->started_at >= 0)
        VECTOR_PUSH(&record->finished, task);
    body_budget_task_ended(record, task);
}

static void release_event(Record *record, const Event *event) {
    if (event->kind == EVENT_SECRET) {
        blob_release(event->secret.name);
        blob_release(event->secret.value);
    } else if (event->kind == EVENT_TRANSCRIPT) {
        transcript_release(event->sent.transcript);
    } else if (event->kind == EVENT_TASK && state_is_final(event->change.state)) {
        finish_task(record, event->task);
    }
}

void record_apply(Record *record, const Event *event) {
    learn_secrets(record, event);
    update(record, event);
    for (size_t i = 0; i < record->listeners.count; i++)
        record->listeners.items[i]->hear(record->listeners.items[i], record, event);
    release_event(record, event);
}

bool record_passed(const Record *record) {
    const uint32_t *tasks = record->totals.tasks;
    if (!record->ended || record->signal || record->is_unfinished)
        return false;
    bool is_part = record->graph->shard.count > 1;
    return (tasks[STATE_PASSED] > 0 || record->totals.all == 0 || is_part) &&
           tasks[STATE_PASSED] + tasks[STATE_SKIPPED] == record->totals.all &&
           !coverage_is_void(record);
}

bool record_awaits_secrets(const Record *record, uint32_t task) {
    const TaskRun *run = &record->runs[task];
    return record->graph->tasks[task].yields_secret && !state_is_final(run->now.state) &&
           (run->now.state == STATE_RUNNING || run->transcripts_heard > 0);
}

uint32_t *record_latest_runs(const Record *record) {
    uint32_t *numbers = MEMORY_ARRAY(uint32_t, record->id_count);
    for (uint32_t task = 0; task < record->graph->task_count; task++)
        numbers[record->runs[task].id] = record->runs[task].number;
    return numbers;
}
