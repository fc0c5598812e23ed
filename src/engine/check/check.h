// From a step and its calls to verdicts and results, for calls just made and saved ones alike. It
// does no I/O. A function that takes a const Checker may run on any thread, without a lock.
#pragma once

#include "check/contract.h"
#include "check/step_scope.h"
#include "record/event.h"

// What a step's calls have come to so far.
typedef struct {
    const Step *step;
    uint32_t index;
    StepScope scope;  // with no response yet
    Results *results; // takes what it captures
    Keep keep;
    const PlanContract *contract; // or NULL
    bool tests_early;             // it repeats, and reads bodies only in early tests
    bool needs_tree;              // of each JSON body, as the call ends
    ResponseList *responses;      // NULL unless it repeats
    Visits visits;
    uint32_t cut_bodies;
} Checker;

// What the checks made of one call.
typedef struct {
    StepResult *result; // NULL in a repeat. STATE_WAITING for a poll that means "not yet".
    Visits visits;
    bool is_tested;  // it passed every early test, so nothing will read its body again
    bool fails_test; // an early one, where those were tried
} CheckedCall;

Checker checker_start(StepScope scope, uint32_t index, Results *results, Keep keep);
// The answer is decoded. `error` says why it is not usable, if it is not.
CheckedCall checker_examine(const Checker *checker, Answer *answer, Slice error, Arena *scratch);
// In the order in which the calls ended.
void checker_add(Checker *checker, const Answer *answer, CheckedCall *call);
// After a repeat's last call. A result that has its state already is not judged. `items` is the
// list of `over`, or NULL.
void checker_judge_repeat(const Checker *checker, const Value *items, size_t count,
                          StepResult *result);
// Fails a poll that still means "not yet" after its last answer.
void checker_give_up(const Checker *checker, const Answer *last, StepResult *result);
// Completes any result, and ends the checker. It shows `call`, if any, with these transcripts.
void checker_finish(Checker *checker, CheckedCall *call, Transcript *const *sent, size_t count,
                    StepResult *result);

// For `when`, `over` and `while`: as expr_evaluate, and false too for a value of another kind.
bool control_evaluate(const Expr *expr, ValueKind kind, const Evaluation *evaluation, Value *value,
                      Error *error);
// An errored step, whose error is the key and the cause.
StepResult *control_fault(uint32_t step, const char *key, uint32_t line, Slice cause);

// The rest is for the checks. Each is a function of this, with a row in check.c's table.
typedef struct {
    const Checker *checker;
    const Step *step;
    const StepScope *scope; // with the answer, or the responses
    Evaluation evaluation;  // in that scope
    StepResult *result;
} Check;

// Makes room for so many verdicts, and adds one. The first that does not hold sets the step's
// state.
void check_reserve(const Check *check, size_t count);
void check_add(const Check *check, Verdict verdict);

void contract_check(const Check *check);
void snapshot_check(const Check *check);

// A step that never reads its code fails on one that its kind calls bad.
void status_check(const Check *check);
// Whether the responses in scope have the codes that the step asserts. Where it asserts none,
// whether they succeeded.
bool status_is_expected(const Step *step, const StepScope *scope, Arena *scratch);
// The responses of a repeat that succeeded, as a list in the arena.
Value status_select_successes(const Step *step, const ResponseList *responses, Arena *arena);
// Those of such a list that would be expected if each were the step's only response, or that its
// assertions on the code count.
Value status_select_expected(const Step *step, const StepScope *scope, Value successes,
                             Arena *arena);

// A step that does not pass captures only from responses whose code it expected, and withholds the
// other results.
void capture_check(const Check *check);
// Withholds the secret results of a response that ends no step, and that may still be shown.
void capture_secrets(const Check *check);
// Captures as a step that has failed does, for the clean-up after a step that was not judged.
void capture_salvage(const Check *check);
