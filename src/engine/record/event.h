// What the engine publishes, and all that a record is built from. An event owns what it points
// to, and hands that over with itself.
#pragma once

#include "record/graph.h"
#include "record/step_result.h"

typedef enum {
    // A run goes in rounds, each from an EVENT_GRAPH to an EVENT_END. More graphs may come
    // within one, while tasks run. A task that is new to a graph is waiting for its needs. Time
    // stands still between rounds.
    EVENT_GRAPH,
    EVENT_RERUN, // the task starts afresh; an EVENT_GRAPH follows before any other kind
    EVENT_SECRET,
    EVENT_TASK,
    EVENT_TRANSCRIPT, // only where the run keeps every transcript
    EVENT_STEP, // for a step that passed, only with retries or visits, or where the run keeps those
    EVENT_PROGRESS, // only where the run keeps those
    EVENT_POLL,     // likewise: as `step`, the verdicts of a poll whose `until` does not hold yet,
                    // or the figures so far of a step with `for`
    EVENT_DEBUG,    // only where the run stays open
    EVENT_END,
} EventKind;

// This and the next two take a byte each, since a run has several for every task.
typedef enum __attribute__((packed)) { WAIT_TASKS, WAIT_HOLD, WAIT_SLOT, WAIT_COUNT } WaitKind;

typedef enum __attribute__((packed)) {
    CAUSE_NONE,
    CAUSE_NEEDS,       // skipped: the task `subject` did not pass
    CAUSE_FAIL_FAST,   // skipped: the task `subject` failed under --fail-fast
    CAUSE_INTERRUPTED, // skipped or cancelled by a signal
    CAUSE_WHEN,        // skipped: the `when` of the task `subject` is false
    CAUSE_NO_RESULT,   // skipped: it reads a result that the task `subject` never captured
    CAUSE_NO_UPSTREAM, // skipped: an `always` task with no upstream task that started
    CAUSE_NOT_MADE,    // skipped: an `always` task whose upstream tasks did not make their data
    CAUSE_SKIP_TAG,    // skipped: --skip-tag leaves out the task `subject`
    CAUSE_USER,        // cancelled by a command
    CAUSE_RESTART,     // skipped or cancelled in order to run again
    CAUSE_NOT_RUN,     // skipped: new in the plan, and no part of the rerun that loaded it
    CAUSE_RECHECKED,   // passed, failed or errored on the transcripts of its previous run
    CAUSE_UNFINISHED,  // skipped or cancelled: the log that is being read ends before it did
} Cause;

// The user chose not to run it. Its dependants are skipped for the same cause.
static inline bool cause_is_choice(Cause cause) {
    return cause == CAUSE_WHEN || cause == CAUSE_SKIP_TAG;
}

static inline bool cause_names_task(Cause cause) {
    return cause == CAUSE_NEEDS || cause == CAUSE_FAIL_FAST || cause == CAUSE_NO_RESULT ||
           cause_is_choice(cause);
}

// What tasks have left on the server, as far as a clean-up that reads no result can know. Of two,
// the later counts.
typedef enum __attribute__((packed)) {
    EFFECT_NONE,     // none started
    EFFECT_READ,     // they only read
    EFFECT_UNMADE,   // they were to write, and were skipped or refused
    EFFECT_MADE,     // a write was accepted, or got no answer
    EFFECT_CONFLICT, // a write failed with a 409, so what is there is somebody else's
} Effect;

static inline Effect effect_combine(Effect a, Effect b) {
    return a > b ? a : b;
}

typedef struct {
    State state;
    WaitKind wait;     // while waiting
    Cause cause;       // once ended
    Effect effect;     // once ended: of its writes
    uint32_t subject;  // the hold waited for, or the task of the cause
    uint32_t requests; // once ended: every attempt, hop and poll
    Nanos stopped;     // once ended: for how long, at its breakpoint
} TaskChange;

// What a running task is doing, sampled a few times a second.
typedef enum {
    DOING_UNKNOWN, // not sampled yet
    DOING_QUEUED,  // waiting for a request slot
    DOING_REQUEST,
    DOING_CHECK,
    DOING_RETRY_DELAY,
    DOING_POLL_DELAY,
    DOING_RENEWAL,    // waiting for that of a login
    DOING_BACKGROUND, // a step has passed, and the snapshot replaces its transcript
} Doing;

typedef struct {
    uint32_t step;
    Doing doing;
    Activity activity; // of its oldest request, while DOING_REQUEST
    StepMode mode;
    uint32_t sent, planned; // calls; `planned` is 0 where that is not known
    // Of that request as far as it has come, with its deadline. NULL where the last one still
    // holds.
    Transcript *snapshot;
} Progress;

typedef enum {
    DEBUG_PAUSED,     // the run
    DEBUG_BREAKPOINT, // the task has one
    DEBUG_STOPPED,    // the task, before a step
    DEBUG_HELD_BACK,  // the task, until the next graph at most
} DebugKind;

// The debugger's state, which is no part of what happened.
typedef struct {
    DebugKind kind;
    bool is_on;
    uint32_t step;
    Transcript *request; // that a task which stops is about to send
} DebugChange;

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
            Transcript *transcript;
        } sent;
        StepResult *step;
        Progress progress;
        DebugChange debug;
        struct {
            int signal;         // that ended the run, or 0
            bool is_unfinished; // its log breaks off, or a shard's is missing
        };
    };
} Event;

// What the outputs need beyond each task's state and the result of each step that does not pass.
typedef struct {
    bool passed_steps;  // the results of those that pass
    bool passed_calls;  // with the call shown
    bool passed_values; // with what each assertion that held had read
    bool transcripts;   // every transcript, as it ends
    bool progress;
} Keep;
