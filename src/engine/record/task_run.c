#include "record/task_run.h"

TaskRun task_run_make(uint32_t id, uint32_t number) {
    return (TaskRun){.id = id,
                     .number = number,
                     .ready_at = -1,
                     .claimed_at = -1,
                     .started_at = -1,
                     .ended_at = -1};
}

void task_run_change(TaskRun *run, TaskChange change, Nanos at) {
    run->now = change;
    if (state_is_final(change.state)) {
        run->ended_at = at;
        return;
    }
    if (run->ready_at < 0)
        run->ready_at = at;
    if (run->claimed_at < 0 && (change.state == STATE_RUNNING || change.wait == WAIT_SLOT))
        run->claimed_at = at;
    if (change.state == STATE_RUNNING && run->started_at < 0)
        run->started_at = at;
}

void task_run_debug(TaskRun *run, DebugChange change) {
    if (change.kind == DEBUG_BREAKPOINT) {
        run->has_breakpoint = change.is_on;
    } else if (change.kind == DEBUG_HELD_BACK) {
        run->is_held_back = change.is_on;
    } else if (change.kind == DEBUG_STOPPED) {
        transcript_release(run->stop.transcript);
        run->stop = (KeptTranscript){change.step, change.request};
    }
}

void task_run_settle(TaskRun *run) {
    for (size_t i = 0; i < run->unsettled.count; i++)
        transcript_release(run->unsettled.items[i].transcript);
    VECTOR_FREE(&run->unsettled);
}

static void free_previous(TaskRun *run) {
    if (run->previous)
        task_run_empty(run->previous);
    free(run->previous);
    run->previous = NULL;
}

void task_run_restart(TaskRun *run) {
    TaskRun next = task_run_make(run->id, run->number + 1);
    next.has_breakpoint = run->has_breakpoint;
    if (run->transcripts.count) {
        free_previous(run);
        next.previous = MEMORY_NEW(TaskRun);
        *next.previous = *run;
    } else {
        next.previous = run->previous;
        run->previous = NULL;
        task_run_empty(run);
    }
    *run = next;
}

void task_run_empty(TaskRun *run) {
    task_run_settle(run);
    for (size_t i = 0; i < run->steps.count; i++)
        step_result_free(run->steps.items[i]);
    VECTOR_FREE(&run->steps);
    for (size_t i = 0; i < run->transcripts.count; i++)
        transcript_release(run->transcripts.items[i].transcript);
    VECTOR_FREE(&run->transcripts);
    free_previous(run);
}
