#include "record/task_run.h"

#include "record/record.h"

static const RunDetails no_details;

TaskChange task_change_move(TaskChange change, const uint32_t *successors) {
    if (!cause_names_task(change.cause))
        return change;
    change.subject = successors[change.subject];
    return change.subject == GRAPH_NO_TASK ? (TaskChange){.state = change.state} : change;
}

TaskRun task_run_make(uint32_t id, uint32_t number) {
    return (TaskRun){.id = id,
                     .number = number,
                     .ready_at = -1,
                     .claimed_at = -1,
                     .started_at = -1,
                     .ended_at = -1,
                     .details = &no_details};
}

RunDetails *task_run_edit(TaskRun *run) {
    if (run->details == &no_details)
        run->details = MEMORY_NEW(RunDetails);
    return (RunDetails *)run->details;
}

const StepResult *task_run_last_step(const TaskRun *run) {
    return run->details->steps.count ? run->details->steps.items[run->details->steps.count - 1]
                                     : NULL;
}

const StepResult *task_run_polling(const TaskRun *run, uint32_t step) {
    const StepResult *poll = run->details->poll;
    return poll && poll->mode == STEP_POLL && poll->step == step ? poll : NULL;
}

Nanos task_run_duration(const TaskRun *run, Nanos now) {
    Nanos end = run->ended_at >= 0              ? run->ended_at
                : run->details->stop.transcript ? run->details->stopped_at
                                                : now;
    Nanos duration = end - run->started_at - run->now.stopped;
    return run->started_at >= 0 && duration > 0 ? duration : 0;
}

void task_run_change(TaskRun *run, TaskChange change, Nanos at) {
    run->now = change;
    if (state_is_final(change.state)) {
        run->ended_at = at;
        task_run_drop_snapshot(run);
        return;
    }
    if (run->ready_at < 0)
        run->ready_at = at;
    if (run->claimed_at < 0 && (change.state == STATE_RUNNING || change.wait == WAIT_SLOT))
        run->claimed_at = at;
    if (change.state == STATE_RUNNING && run->started_at < 0)
        run->started_at = at;
}

void task_run_drop_snapshot(TaskRun *run) {
    if (!run->details->progress.snapshot)
        return;
    transcript_release(run->details->progress.snapshot);
    task_run_edit(run)->progress.snapshot = NULL;
}

void task_run_progress(TaskRun *run, Progress progress, Nanos at) {
    RunDetails *details = task_run_edit(run);
    // More bytes of the same response do not restart the clock of what it is doing.
    const Progress *last = &details->progress;
    if (memcmp(&progress, last, offsetof(Progress, snapshot)) != 0)
        details->progress_at = at;
    if (progress.snapshot || progress.doing != DOING_REQUEST)
        task_run_drop_snapshot(run);
    progress.snapshot = progress.snapshot ? progress.snapshot : last->snapshot;
    details->progress = progress;
}

void task_run_poll(TaskRun *run, StepResult *poll) {
    step_result_free(run->details->poll);
    task_run_edit(run)->poll = poll;
}

void task_run_debug(TaskRun *run, DebugChange change, Nanos at) {
    if (change.kind == DEBUG_BREAKPOINT) {
        run->has_breakpoint = change.is_on;
    } else if (change.kind == DEBUG_HELD_BACK) {
        run->is_held_back = change.is_on;
    } else if (change.kind == DEBUG_STOPPED) {
        RunDetails *details = task_run_edit(run);
        run->now.stopped += details->stop.transcript ? at - details->stopped_at : 0;
        details->stopped_at = at;
        transcript_release(details->stop.transcript);
        details->stop = (KeptTranscript){change.step, change.request};
    }
}

void task_run_stop_awaiting(TaskRun *run) {
    if (!run->details->awaiting_secrets.items)
        return;
    RunDetails *details = task_run_edit(run);
    for (size_t i = 0; i < details->awaiting_secrets.count; i++)
        transcript_release(details->awaiting_secrets.items[i].transcript);
    VECTOR_FREE(&details->awaiting_secrets);
}

static void free_previous(RunDetails *details) {
    if (details->previous)
        task_run_empty(details->previous);
    free(details->previous);
    details->previous = NULL;
}

void task_run_restart(TaskRun *run) {
    TaskRun next = task_run_make(run->id, run->number + 1);
    next.has_breakpoint = run->has_breakpoint;
    if (run->details->transcripts.count) {
        free_previous(task_run_edit(run));
        task_run_edit(&next)->previous = MEMORY_NEW(TaskRun);
        *next.details->previous = *run;
    } else {
        if (run->details->previous) {
            task_run_edit(&next)->previous = run->details->previous;
            task_run_edit(run)->previous = NULL;
        }
        task_run_empty(run);
    }
    *run = next;
}

void task_run_empty(TaskRun *run) {
    if (run->details == &no_details)
        return;
    RunDetails *details = task_run_edit(run);
    task_run_drop_snapshot(run);
    task_run_poll(run, NULL);
    task_run_stop_awaiting(run);
    for (size_t i = 0; i < details->steps.count; i++)
        step_result_free(details->steps.items[i]);
    VECTOR_FREE(&details->steps);
    for (size_t i = 0; i < details->transcripts.count; i++)
        transcript_release(details->transcripts.items[i].transcript);
    VECTOR_FREE(&details->transcripts);
    transcript_release(details->stop.transcript);
    free_previous(details);
    free(details);
    run->details = &no_details;
}

static KeptPriority priority_of(const TaskRun *run) {
    return run->now.state == STATE_PASSED   ? KEPT_PASSED
           : state_is_final(run->now.state) ? KEPT_FAILED
                                            : KEPT_RUNNING;
}

static bool has_bodies(const TaskRun *run) {
    return run->details->bodies_dropped < run->details->transcripts.count;
}

static void enqueue(Record *record, uint32_t task) {
    VECTOR_PUSH(&record->budget.queues[priority_of(&record->runs[task])].tasks, task);
}

static void drop_oldest(BodyBudget *budget, TaskRun *run) {
    KeptTranscript *kept = &run->details->transcripts.items[task_run_edit(run)->bodies_dropped++];
    Transcript *whole = kept->transcript;
    if (transcript_body_bytes(whole) == 0)
        return;
    budget->used -= transcript_body_bytes(whole);
    budget->dropped++;
    kept->transcript = transcript_compact(whole, false);
    transcript_release(whole);
}

static void drop_from(Record *record, KeptPriority priority) {
    BodyBudget *budget = &record->budget;
    size_t *next = &budget->queues[priority].next;
    while (budget->used > budget->limit && *next < budget->queues[priority].tasks.count) {
        TaskRun *run = &record->runs[budget->queues[priority].tasks.items[*next]];
        if (priority_of(run) == priority && has_bodies(run))
            drop_oldest(budget, run);
        else
            ++*next;
    }
}

static void drop_earlier_runs(Record *record) {
    record->budget.has_earlier_runs = false;
    for (const TaskRun *run = record->runs; run < record->runs + record->graph->task_count; run++)
        while (run->details->previous && has_bodies(run->details->previous))
            drop_oldest(&record->budget, run->details->previous);
}

static size_t run_bytes(const TaskRun *run) {
    size_t bytes = 0;
    for (size_t i = run->details->bodies_dropped; i < run->details->transcripts.count; i++)
        bytes += transcript_body_bytes(run->details->transcripts.items[i].transcript);
    return bytes;
}

void body_budget_recount(Record *record) {
    BodyBudget *budget = &record->budget;
    body_budget_free(budget);
    *budget = (BodyBudget){.limit = budget->limit};
    for (uint32_t task = 0; task < record->graph->task_count; task++) {
        const TaskRun *run = &record->runs[task];
        budget->used +=
            run_bytes(run) + (run->details->previous ? run_bytes(run->details->previous) : 0);
        budget->has_earlier_runs |= run->details->previous != NULL;
        budget->dropped += run->details->bodies_dropped;
        if (has_bodies(run))
            enqueue(record, task);
    }
}

void body_budget_add(Record *record, uint32_t task) {
    const TaskRun *run = &record->runs[task];
    record->budget.used += transcript_body_bytes(
        run->details->transcripts.items[run->details->transcripts.count - 1].transcript);
    if (run->details->bodies_dropped + 1 == run->details->transcripts.count)
        enqueue(record, task);
    if (record->budget.used > record->budget.limit && record->budget.has_earlier_runs)
        drop_earlier_runs(record);
    for (KeptPriority priority = 0; priority < KEPT_COUNT; priority++)
        drop_from(record, priority);
}

void body_budget_replace(Record *record, uint32_t task, Progress progress) {
    const TaskRun *run = &record->runs[task];
    Transcript *dropped = progress.snapshot;
    for (size_t i = run->details->bodies_dropped; i < run->details->transcripts.count; i++) {
        KeptTranscript *kept = &run->details->transcripts.items[i];
        if (kept->step != progress.step || kept->transcript->role != ROLE_FINAL)
            continue;
        dropped = kept->transcript;
        kept->transcript = progress.snapshot;
        record->budget.used -= transcript_body_bytes(dropped);
        record->budget.used += transcript_body_bytes(kept->transcript);
        break;
    }
    transcript_release(dropped);
}

void body_budget_task_ended(Record *record, uint32_t task) {
    if (has_bodies(&record->runs[task]))
        enqueue(record, task);
}

void body_budget_free(BodyBudget *budget) {
    for (KeptPriority priority = 0; priority < KEPT_COUNT; priority++)
        VECTOR_FREE(&budget->queues[priority].tasks);
}
