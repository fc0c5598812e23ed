// What has happened in a run. Every front end is a function of it. One thread at a time uses it.
#pragma once

#include "base/vector.h"
#include "record/event.h"
#include "record/scrubber.h"

typedef struct {
    TaskChange now;
    // Since the run began, or -1: when its needs had ended, when it started and when it ended.
    Nanos ready_at, started_at, ended_at;
    VECTOR(StepResult *) steps; // in order; those that the engine published
} TaskRun;

typedef struct {
    uint32_t tasks[STATE_COUNT];
    uint64_t requests;
} Totals;

// A step that was retried.
typedef struct {
    uint32_t task, step, retries;
} Retried;

typedef struct Record Record;

// The first member of a front end that follows the run. It hears of each event once the record has
// it, and may read the event only during the call.
typedef struct RecordListener {
    void (*hear)(struct RecordListener *listener, const Record *record, const Event *event);
} RecordListener;

struct Record {
    Graph *graph;
    TaskRun *runs; // one for each task of the graph
    Scrubber *scrubber;
    Totals totals;
    VECTOR(Retried) retried;
    Nanos elapsed; // at the latest event
    bool ended;
    int signal; // that ended the run, or 0
    VECTOR(RecordListener *) listeners;
};

// A task's steps are dropped once the listeners have heard of its end.
Record *record_new(void);
void record_free(Record *record);

void record_listen(Record *record, RecordListener *listener);
// Takes over what the event owns.
void record_apply(Record *record, const Event *event);

// The run ended by itself, nothing failed, errored or was cancelled, and something passed.
bool record_passed(const Record *record);
