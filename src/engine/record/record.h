// What has happened in a run. Every front end is a function of it. One thread at a time uses it.
#pragma once

#include "record/task_run.h"
#include "secrets/scrubber.h"

// Gives a record its graph, or moves it to another load of its plans. A task keeps its run
// wherever the new graph has one with the same plan's path and the same name.

// What the record must do for secrets before its listeners hear of an event.

typedef struct {
    uint32_t all, tasks[STATE_COUNT]; // less the joins
    uint32_t not_run;                 // among the skipped
    uint64_t requests;
} Totals;

// A step that was retried.
typedef struct {
    uint32_t task, run, step, retries;
    Nanos at;
} Retried;

// A visit, in that run of the task with that id.
typedef struct {
    uint32_t id, number;
    ContractVisit visit;
} RunVisit;

// The first member of a front end that follows the run. It hears of each event once the record has
// it, and may read the event only during the call.
typedef struct RecordListener {
    void (*hear)(struct RecordListener *listener, const Record *record, const Event *event);
} RecordListener;

struct Record {
    Graph *graph;
    TaskRun *runs;                  // one for each task of the graph
    uint32_t graph_count, id_count; // so far
    Scrubber *scrubber;
    Totals totals; // of each task's latest run
    VECTOR(Retried) retried;
    Renewals renewals; // in its latest round
    VECTOR(RunVisit) visits;
    Arena visit_names;
    VECTOR(uint32_t) finished; // the tasks that ran, in the order of their ends, where it retains
    Nanos began;               // on clock_now()
    Nanos elapsed;             // at the latest event
    bool ended;                // its latest round
    bool is_unfinished;        // its log breaks off, or a shard's is missing
    bool is_paused;
    uint32_t held_back, stopped; // how many tasks are
    uint32_t stop_count;         // so far
    int signal;                  // that ended the run, or 0
    uint64_t version;            // grows with each event
    uint64_t requests;           // so far, also those of running tasks
    uint64_t secrets;            // that the scrubber has been told of
    bool retains;
    BodyBudget budget;
    VECTOR(RecordListener *) listeners;
};

// A task's steps are dropped once the listeners have heard of its end.
Record *record_new(void);
// From now on it keeps steps and transcripts, with up to `body_budget` bytes of their bodies.
void record_retain(Record *record, size_t body_budget);
void record_free(Record *record);

void record_listen(Record *record, RecordListener *listener);
// Takes over what the event owns.
void record_apply(Record *record, const Event *event);

// The run ended by itself, nothing failed, errored or was cancelled, and something passed, unless
// it is one shard of several. With a contract, some request must have matched it.
bool record_passed(const Record *record);

// Whether a later step of the task may yet reveal a secret in what it has sent or received so far.
// Until then no output may show or write its transcripts.
bool record_awaits_secrets(const Record *record, uint32_t task);

// For the id of each task, the number of its latest run; 0 once it has left the graph. Released
// with free().
uint32_t *record_latest_runs(const Record *record);
