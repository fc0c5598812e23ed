// One run of one task, as the record holds it, and the limit on the bodies that all runs keep.
#pragma once

#include "base/vector.h"
#include "record/event.h"

typedef struct {
    uint32_t step;
    Transcript *transcript;
} KeptTranscript;

// What a run has beyond its state and its times. Unless the record retains, it has that only until
// it ends, and most runs that pass never do.
typedef struct {
    Progress progress;          // with the latest snapshot of its oldest call in flight, if any
    Nanos progress_at;          // when that last changed
    StepResult *poll;           // the latest verdicts of a poll that goes on, or NULL
    VECTOR(StepResult *) steps; // in order; those that the engine published
    // In the order in which they ended. Past the body budget one is replaced by a copy without its
    // bodies, so a reader that holds on to one must retain it.
    VECTOR(KeptTranscript) transcripts;
    // Those of its latest step that an output holds, and in which a secret result may be lost.
    VECTOR(KeptTranscript) awaiting_secrets;
    uint32_t bodies_dropped;  // from that many of the first transcripts
    KeptTranscript stop;      // the request that it has stopped before, or none
    Nanos stopped_at;         // of its latest stop at a breakpoint
    struct TaskRun *previous; // its last run that sent anything, where the record retains
} RunDetails;

typedef struct TaskRun {
    uint32_t id;     // the task's, from 0: the same in every graph that has the task
    uint32_t number; // from 1
    TaskChange now;
    Nanos asked_at; // since the run began: 0, unless a rerun or an edit brought it about
    // Since the run began, or -1: when its needs had ended, when it had its holds, when it started
    // and when it ended.
    Nanos ready_at, claimed_at, started_at, ended_at;
    const RunDetails *details;                  // never NULL
    uint32_t transcripts_heard, requests_heard; // kept or not
    bool is_stale;                              // the plan has changed the task since this run
    bool has_stale_requests;                    // and not only in its assertions
    bool has_breakpoint, is_held_back;
} TaskRun;

// The same in the next graph, given the graph_match of the two. It loses a cause that is gone.
TaskChange task_change_move(TaskChange change, const uint32_t *successors);

// Waiting for its needs.
TaskRun task_run_make(uint32_t id, uint32_t number);
// Its details, to change. A run that has none gets them.
RunDetails *task_run_edit(TaskRun *run);
// The result that it has last, or NULL.
const StepResult *task_run_last_step(const TaskRun *run);
// The latest verdicts of that step, while it polls; else NULL.
const StepResult *task_run_polling(const TaskRun *run, uint32_t step);
// How long it has run by then, or by its end, less its stops at a breakpoint. 0 before its start.
Nanos task_run_duration(const TaskRun *run, Nanos now);
void task_run_change(TaskRun *run, TaskChange change, Nanos at);
// Takes over the snapshot.
void task_run_progress(TaskRun *run, Progress progress, Nanos at);
void task_run_drop_snapshot(TaskRun *run);
// Takes over the verdicts. NULL drops those that it has.
void task_run_poll(TaskRun *run, StepResult *poll);
// Takes over the change's request.
void task_run_debug(TaskRun *run, DebugChange change, Nanos at);
// Releases the transcripts that await secrets.
void task_run_stop_awaiting(TaskRun *run);
// Makes it the task's next run.
void task_run_restart(TaskRun *run);
// Releases its details.
void task_run_empty(TaskRun *run);

typedef struct Record Record;

typedef enum { KEPT_PASSED, KEPT_RUNNING, KEPT_FAILED, KEPT_COUNT } KeptPriority;

// Keeps the bodies in a record under a limit. Those of earlier runs go first, then those of passed
// tasks, then of running ones, and last those of tasks that did not pass; among each, the oldest
// first.
typedef struct {
    size_t limit, used;
    bool has_earlier_runs; // with bodies
    size_t dropped;        // transcripts that have lost a body
    struct {
        VECTOR(uint32_t) tasks;
        size_t next;
    } queues[KEPT_COUNT];
} BodyBudget;

// The task has a new last transcript.
void body_budget_add(Record *record, uint32_t task);
// Takes over the snapshot, which stands for the transcript of its step from now on.
void body_budget_replace(Record *record, uint32_t task, Progress progress);
void body_budget_task_ended(Record *record, uint32_t task);
// The record has a new graph.
void body_budget_recount(Record *record);
void body_budget_free(BodyBudget *budget);
