#include "record/record.h"

#include "record/coverage.h"
#include "record/record_secrets.h"
#include "record/regraph.h"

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
    VECTOR_FREE(&record->visits);
    arena_free(&record->visit_names);
    VECTOR_FREE(&record->finished);
    VECTOR_FREE(&record->listeners);
    free(record);
}

void record_listen(Record *record, RecordListener *listener) {
    VECTOR_PUSH(&record->listeners, listener);
}

static void change_task(Record *record, uint32_t task, TaskChange change, Nanos at) {
    TaskRun *run = &record->runs[task];
    if (!record->graph->tasks[task].is_join) {
        record->totals.tasks[run->now.state]--;
        record->totals.tasks[change.state]++;
    }
    record->totals.requests += change.requests;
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
    VECTOR_PUSH(&run->steps, result);
    coverage_note(record, run, result->visits);
    if (result->retries)
        note_retried(record,
                     (Retried){event->task, run->number, result->step, result->retries, event->at});
}

static void take_exchange(Record *record, const Event *event) {
    record->transcripts++;
    record->runs[event->task].transcripts_heard++;
    if (!record->retains)
        return;
    Transcript *kept = transcript_compact(event->sent.transcript, true);
    VECTOR_PUSH(&record->runs[event->task].transcripts, (KeptTranscript){event->sent.step, kept});
    body_budget_add(record, event->task);
}

static void take_debug(Record *record, uint32_t task, DebugChange change) {
    if (change.kind == DEBUG_PAUSED) {
        record->is_paused = change.is_on;
        return;
    }
    task_run_debug(&record->runs[task], change);
    uint32_t step = change.is_on ? 1 : (uint32_t)-1;
    record->held_back += change.kind == DEBUG_HELD_BACK ? step : 0;
    record->stopped += change.kind == DEBUG_STOPPED ? step : 0;
    record->stop_count += change.kind == DEBUG_STOPPED && change.is_on;
}

static void take_in(Record *record, const Event *event) {
    record->version++;
    record->elapsed = event->at;
    switch (event->kind) {
    case EVENT_GRAPH:
        record->began = clock_now() - event->at;
        record->ended = false;
        regraph(record, event->graph);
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
        take_exchange(record, event);
        break;
    case EVENT_PROGRESS:
        record->runs[event->task].progress = event->progress;
        record->runs[event->task].progress_at = event->at;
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

static void settle_task(Record *record, uint32_t task) {
    TaskRun *run = &record->runs[task];
    if (!record->retains) {
        task_run_empty(run);
        return;
    }
    for (size_t i = 0; i < run->steps.count; i++)
        step_result_hide(run->steps.items[i]);
    if (run->started_at >= 0)
        VECTOR_PUSH(&record->finished, task);
    body_budget_task_ended(record, task);
}

static void drop_what_was_heard(Record *record, const Event *event) {
    if (event->kind == EVENT_SECRET) {
        blob_release(event->secret.name);
        blob_release(event->secret.value);
    } else if (event->kind == EVENT_TRANSCRIPT) {
        transcript_release(event->sent.transcript);
    } else if (event->kind == EVENT_TASK && state_is_final(event->change.state)) {
        settle_task(record, event->task);
    }
}

void record_apply(Record *record, const Event *event) {
    record_secrets_prepare(record, event);
    take_in(record, event);
    for (size_t i = 0; i < record->listeners.count; i++)
        record->listeners.items[i]->hear(record->listeners.items[i], record, event);
    drop_what_was_heard(record, event);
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
