// What the engine publishes, and all that a record is built from. An event owns what it points
// to, and hands that over with itself.
#pragma once

#include "record/graph.h"
#include "record/step_result.h"

typedef enum {
    EVENT_GRAPH, // first of all; every task is then waiting for its needs
    EVENT_SECRET,
    EVENT_TASK,
    EVENT_EXCHANGE, // only where the run keeps every exchange
    EVENT_STEP,     // for a step that passed, only with retries or where the run keeps those
    EVENT_END,
} EventKind;

typedef enum { WAIT_TASKS, WAIT_HOLD, WAIT_SLOT, WAIT_COUNT } WaitKind;

typedef enum {
    CAUSE_NONE,
    CAUSE_NEEDS,       // skipped: the task `subject` did not pass
    CAUSE_FAIL_FAST,   // skipped: the task `subject` failed under --fail-fast
    CAUSE_INTERRUPTED, // skipped or cancelled by a signal
} Cause;

typedef struct {
    State state;
    WaitKind wait;     // while waiting
    Cause cause;       // once skipped or cancelled
    uint32_t subject;  // the hold waited for, or the task of the cause
    uint32_t requests; // once ended: every attempt, hop and poll
} TaskChange;

typedef struct {
    EventKind kind;
    uint32_t task;
    Nanos at; // since the run began
    union {
        Graph *graph;
        struct {
            Blob *name, *value; // `name` is NULL for a credential, shown as «secret»
        } secret;
        TaskChange change;
        struct {
            uint32_t step;
            Exchange *exchange;
        } sent;
        StepResult *step;
        int signal; // that ended the run, or 0
    };
} Event;

// What the outputs need of steps that pass. A step that does not pass always has its result.
typedef struct {
    bool passed_steps;  // their results, with the call shown
    bool passed_values; // what each assertion that held had read
    bool exchanges;     // every exchange, as it ends
} Keep;
