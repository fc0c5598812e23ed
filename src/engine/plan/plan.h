// Plans as loaded: checked, compiled and immutable, so any thread may read them.
#pragma once

#include "expr/template.h"
#include "openapi/contract.h"
#include "plan/problem.h"
#include "plan/rows/row_set.h"
#include "plan/step_kind.h"
#include "record/graph.h"
#include "record/step_result.h"

enum { PLAN_MAX_REPEAT = 1000000, PLAN_MAX_LOAD = 10000000 };

// Also what stands under `when`, `over` and `while`, where `expr` is NULL for none.
typedef struct {
    const Expr *expr;
    uint32_t line;
} Assertion;

typedef struct {
    const Assertion *items;
    size_t count;
} Assertions;

typedef enum {
    SECRECY_NONE,
    SECRECY_INFERRED, // it reaches a credential header: secret from SECRET_MIN_INFERRED_SIZE bytes
    SECRECY_DECLARED,
} Secrecy;

// One entry of `results`.
typedef struct {
    Slice name;
    const Expr *expr;
    uint32_t line;
    Secrecy secrecy;
} Capture;

// One entry of `todo`.
typedef struct {
    Slice text;
    uint32_t line;
} Todo;

typedef struct {
    uint32_t attempts; // counts the first; 1 without `retry`
    bool on_connect, on_5xx;
    const uint16_t *codes; // that `on` names one by one
    size_t code_count;
    Nanos delay;
} Retry;

// What a call gives one parameter of its flow.
typedef struct {
    Capture as; // its name and its secrecy
    Row value;
    bool is_default; // so it is rendered within the flow
} Argument;

typedef struct {
    Slice flow;
    const Argument *arguments; // one for each parameter
    size_t argument_count;
} FlowCall;

typedef struct {
    const Step *steps;
    uint32_t step_count;
    Slice key;        // its step's number, as "2.1", with the NUL after it
    References reads; // the results and parameters that it takes over from its step
} Undo;

// A repeat's `for`, with its rate or else its concurrency.
typedef struct {
    Nanos length;
    uint32_t per_minute, concurrency;
    uint32_t line;
} LoadPlan;

// What most steps leave at its default, or have in common. Steps with the same share one.
typedef struct {
    Slice text;  // as step_source_copy makes it; only where the load is for browsing
    Slice opens; // the name of its channel, or empty
    Assertion when;
    const FlowCall *call; // or NULL
    const Undo *undo;     // or NULL
    uint32_t count;       // of a repeat, or its `max`; else 1
    bool skips_contract;
    bool writes;               // it may change something on the server
    Assertion over, condition; // of a repeat: its `over` and its `while`, where it has them
    const LoadPlan *load;      // or NULL
    NameSet response_fields;   // that its assertions, `until` and results may read
    NameSet named_fields;      // that those, or its `while`, name
    NameSet asserted_fields;   // that its assertions and `until` name
    Nanos timeout;
    Nanos interval;  // of a poll
    size_t max_body; // of a file that it sends, and of a response
    Retry retry;
    Assertions until, fail_if;
    Assertion valid_for;
    const Todo *todos;
    size_t todo_count;
    const struct SnapshotRule *snapshot; // or NULL
} StepDetails;

// A task has the steps of each flow that it calls, and right after them the calling step.
typedef struct Step {
    Slice name;
    const StepKind *kind;
    const void *spec; // what the kind made of it
    const StepDetails *details;
    Assertions asserts;
    References reads; // of results and of its row, less those of its defaults, `when` and `undo`
    const Capture *captures;
    uint32_t capture_count;
    uint32_t file, line;
    uint32_t number; // from 1, in the list where it is written
    uint32_t caller; // in a flow: the index of the calling step, plus 1; else 0
    StepMode mode : 8;
    bool is_read; // a later step reads the channel that it opens
} Step;

// Only while the step is being read are its details its own.
static inline StepDetails *plan_step_draft(Step *step) {
    return (StepDetails *)step->details;
}

bool plan_step_captures(const Step *step, Slice name);

// Whether it may read a body that the cap has cut.
static inline bool plan_accepts_cut(const Step *step) {
    return step->details->asserted_fields & names_with(FIELD_ACCEPTS_CUT);
}

typedef enum {
    EDGE_ORDER,   // it only waits for the other task
    EDGE_SUPPORT, // it takes credentials, cookies or defaults from it, as from a login
    EDGE_DATA,    // its own steps or rows read a result that is no credential
} EdgeKind;

typedef struct {
    uint32_t task;
    EdgeKind kind;
    Slice results; // those read over this edge, as "orderId, token"; may be empty
} Edge;

// Tells whether two loads of a task would send the same, and check the same.
typedef struct {
    uint64_t requests; // also all that decides whether and how often they go, and its results
    uint64_t checks;
} Fingerprint;

// As StepDetails.
typedef struct {
    const uint32_t *holds; // no hold twice
    const Slice *tags;
    uint32_t hold_count, tag_count;
    struct SnapshotFile *snapshots; // one for each step; NULL where no step has one
    const RowSet *rows;             // of a row and of its join; else NULL
    Assertion when;
    const Undo *undo;     // in the clean-up task that runs it, whose first need has its step
    Slice cookies_from;   // the name of the task whose jar it copies, or empty
    Slice missing_secret; // why it cannot be sent; only where the load is for browsing
} TaskDetails;

// Neither `needs` nor `steps` is NULL, so a loop may add a count of 0 to them.
typedef struct {
    Slice name;
    const Edge *needs; // written and inferred, no task twice
    const Step *steps;
    const TaskDetails *details;
    Fingerprint *fingerprint; // less its row; NULL in a join, or where the load takes none
    uint32_t file, line;
    uint32_t need_count, step_count;
    uint32_t ordinal; // its place among the tasks of all shards
    uint32_t row;     // its place in `rows`
    bool cookies;
    bool expires; // a step has `validFor`, which makes the task a login that is renewed
    bool rotates; // it reads the results of its own last run
    bool always;
    bool is_left_out; // by --skip-tag, though a selected task needs it
    bool is_join;     // it has no steps, and stands for the rows that it needs, which follow it
} Task;

// Only while the task is being read are its details its own.
static inline TaskDetails *plan_task_draft(Task *task) {
    return (TaskDetails *)task->details;
}

// Gives a task that has been read a copy of its details, to change.
TaskDetails *plan_task_unshare(Task *task, Arena *arena);

// The files that one includes, directly or not, each after those that it includes itself.
typedef struct {
    const uint32_t *items;
    uint32_t count;
} Includes;

typedef struct PlanContract {
    const struct PlanContract *previous;
    Contract *contract;
    uint32_t number; // from 0, in the order of loading
    uint64_t digest; // of its files
} PlanContract;

typedef struct {
    Slice name;           // no two files of a run have the same
    Slice path, location; // as shown, and as seen from the working directory
    Value env;          // an object, rendered and overridden: its own names, and all that it reads
    Value declared_env; // the part that a file which includes it inherits
    Table names;        // of its own tasks but the rows, to their indexes
    Includes includes;
    Slice base_url;               // as far as a load for browsing can tell; else empty
    bool has_tasks;               // as loaded; one that has none only lends its env and defaults
    const PlanContract *contract; // or NULL
    uint64_t digest;              // the slice_hash of its bytes
} PlanFile;

typedef struct {
    Arena arena; // holds the plan itself too
    Slice run_id;
    bool run_id_is_given;
    bool skips_steps;       // some step has a `when`, so a task may pass without all its results
    bool updates_snapshots; // one that differs or is missing does not fail its step
    Shard shard;
    uint64_t fingerprint; // of the plans' text and the selection, wherever and however they run
    Inputs inputs;
    PlanFile *files;
    const PlanContract *contracts; // the last, or NULL
    const Task *tasks;             // in plan order, and with no cycle
    const Slice *holds;
    uint32_t file_count, task_count, hold_count;
    // Known before anything is sent: those of env by name, and literal credentials with none.
    Fields secrets;
    Table secret_texts; // their values, and the texts of env that hold one
} Plan;

// The task that `name` means in a file, with its includes. False if there is none.
bool plan_find_task(const Plan *plan, uint32_t file, Slice name, uint32_t *task);

// The task that its `cookies_from` names, or that it undoes. False if it copies no jar.
bool plan_find_jar_source(const Plan *plan, const Task *task, uint32_t *jar_source);

static inline bool plan_is_row(const Task *task) {
    return task->details->rows && !task->is_join;
}

// "plan/task".
Slice plan_full_name(const Plan *plan, const Task *task, Arena *arena);

// Accepts NULL.
void plan_free(Plan *plan);
