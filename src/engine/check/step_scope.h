// The names that a step's templates and checks can read.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "check/response_list.h"
#include "plan/plan.h"

// A result that was read and not captured. It may still be a secret that has to be hidden.
typedef struct {
    const Capture *capture;
    Value value;
} WithheldResult;

// What one task's steps have captured. A zeroed one is empty.
typedef struct {
    Arena arena;
    VECTOR(Member) members; // in the order captured; of two with one name, the later counts
    Table latest;           // from a name to its position, once there are many
    VECTOR(WithheldResult) withheld; // until their secrets are published
    // The step at hand has an `undo`, and its assertions on the code held or it got no answer.
    bool had_expected_code;
} Results;

// Keeps a deep copy of the value. The name is borrowed.
void results_add(Results *results, Slice name, Value value);
// Keeps a deep copy of the value, which no expression can read.
void results_withhold(Results *results, const Capture *capture, Value value);
void results_forget_withheld(Results *results);
// Absent where there is none.
Value results_find(const Results *results, Slice name);
// Forgets all but the first so many.
void results_truncate(Results *results, size_t count);
// Puts `revised` in the place of those from `first` on. With `keeps_values`, a name that is among
// both keeps its value, which uuid() or now() would not give again.
void results_revise(Results *results, size_t first, const Results *revised, bool keeps_values);
void results_free(Results *results);

// One call of a flow, or an undo, while it runs.
typedef struct FlowFrame {
    struct FlowFrame *outer;
    uint32_t caller; // as its steps have it
    Results params, results;
} FlowFrame;

// What a login captured when it ran again.
typedef struct RenewedResults {
    Results results;
    struct RenewedResults *older;
} RenewedResults;

typedef struct {
    uint32_t task;
    const RenewedResults *latest; // NULL while the results of its first run stand
} LoginResults;

typedef struct {
    Scope scope;
    const Plan *plan;
    const Results *results;     // one for each task of the plan
    const Results *own;         // those of its task, in this run of it
    const LoginResults *logins; // read in place of `results`
    size_t login_count;
    bool *logins_read; // for each of those, set once it has been read; or NULL
    uint32_t task;
    const FlowFrame *frame;  // NULL where the step reads the results of its task
    const Results *returned; // NULL but in the checks of a calling step
    uint32_t repeat_index;
    const Value *item;      // NULL but in the request of a step with `over`
    const Answer *previous; // NULL but in a later request of a step with `while`
    const Answer *answer;   // NULL before there is one, and in the checks of a step that repeats
    const ResponseList *responses; // NULL but in the checks and the `while` of a step that repeats
    Value selection;               // some of those, which `responses` then stands for; else absent
} StepScope;

StepScope step_scope_make(const Plan *plan, const Results *results, uint32_t task);
