// How one step ended, with all that its block in the text output shows.
#pragma once

#include "base/vector.h"
#include "expr/explanation.h"
#include "record/figures.h"
#include "record/transcript.h"
#include "value/value.h"

// What a step's requests reached of a contract. It goes by names, which outlast an edit of the
// file.
typedef struct {
    uint32_t contract; // among the graph's
    uint32_t count;    // of requests
    bool is_matched;
    Slice name;     // the operation's; else a method and a URL, or empty for those only counted
    Slice response; // the declared one that the status fell under, or empty
    const Slice *deviations; // the names of those that were accepted
    uint32_t deviation_count;
} ContractVisit;

typedef struct {
    const ContractVisit *items;
    size_t count;
} ContractVisits;

typedef enum {
    STATE_WAITING,
    STATE_RUNNING,
    STATE_PASSED,
    STATE_FAILED,
    STATE_ERRORED,
    STATE_SKIPPED,
    STATE_CANCELLED,
    STATE_COUNT,
} State;

// "passed"
const char *state_name(State state);

static inline bool state_is_final(State state) {
    return state >= STATE_PASSED;
}

typedef enum {
    CHECK_ASSERT,
    CHECK_UNTIL,
    CHECK_CONTRACT,
    CHECK_IMPLIED,
    CHECK_TODO,
    CHECK_FAIL_IF,
    CHECK_SNAPSHOT
} CheckKind;

typedef struct {
    CheckKind kind;
    uint32_t number; // from 1, within its kind
    uint32_t line;
    Slice source;
    Explanation explanation; // one that held has lines only where the run keeps those
} Verdict;

static inline State state_of_outcome(Outcome outcome) {
    return outcome == OUTCOME_HELD      ? STATE_PASSED
           : outcome == OUTCOME_ERRORED ? STATE_ERRORED
                                        : STATE_FAILED;
}

typedef enum { STEP_SINGLE, STEP_SERIAL, STEP_PARALLEL, STEP_POLL } StepMode;

const char *step_mode_name(StepMode mode);

static inline bool step_mode_repeats(StepMode mode) {
    return mode == STEP_SERIAL || mode == STEP_PARALLEL;
}

// How often a login ran again.
typedef struct {
    Slice login;
    uint32_t count;
} Renewed;

// Once for each login. A zeroed one is empty.
typedef struct {
    VECTOR(Renewed) logins;
    Arena names;
} Renewals;

void renewals_add(Renewals *renewals, Renewed renewed);
void renewals_free(Renewals *renewals);

#define STEP_NO_CALL UINT32_MAX

typedef struct {
    Arena arena;   // holds the result itself too
    uint32_t step; // from 0
    State state;
    bool is_when;         // the task's `when` errored, and no step ran
    bool lost_secret;     // a secret result could not be read, so any string of a body may be it
    bool lost_in_headers; // and it read the headers
    StepMode mode;
    Slice error;         // why it errored, or why a poll failed, where no verdict says it
    uint32_t error_line; // the line at fault where that is not the step's; else 0
    Verdict *verdicts;
    size_t verdict_count;
    ContractVisits visits;
    uint32_t calls; // how many of a repeat or a poll were sent
    uint32_t retries;
    uint32_t cut_bodies;    // how many of its responses the cap cut
    uint32_t body_cap;      // in bytes, where it cut any
    const Renewed *renewed; // the logins that ran again for its requests
    size_t renewed_count;
    Nanos valid_for;          // what its `validFor` gave, or 0. A log has none.
    uint32_t dropped_cookies; // how many the task's full jar gave up
    const uint16_t *statuses; // of a repeat, in the order of `responses`; 0 for no response
    size_t status_count;      // 0 under `for`, whose figures count them
    Figures *figures;         // of a repeat that sent anything; else NULL
    // The call that the block prints, as sent: retries and hops, and then its answer. Empty where
    // nothing was sent, and for a step that passed unless the run keeps those.
    Transcript *const *shown;
    size_t shown_count;
    size_t kept_backgrounds; // at the start of `shown`, once the rest is hidden
    uint32_t shown_call;     // its number, set even where `shown` is empty; or STEP_NO_CALL
    Nanos deadline;          // of a poll that goes on, since the run began
    // An object of its results, its task's row, its flow's parameters and the list of its `over`,
    // if it has those and the run keeps passed values. A log has none.
    SharedValue *captured, *row, *params, *items;
    // What its snapshot's file should hold instead, as check/snapshot.h describes; or NULL.
    SharedValue *snapshot;
    // A line for each result that it captured, where the run keeps passed values.
    const ExplanationLine *results;
    size_t result_count;
} StepResult;

StepResult *step_result_new(uint32_t step);
// A result with the same step and verdicts, which borrows nothing.
StepResult *step_result_copy_verdicts(const StepResult *from);
// The first verdict that did not hold, or NULL.
const Verdict *step_result_first_failure(const StepResult *result);
// The line that best shows why it did not pass. `step_line` is where the step is written.
uint32_t step_result_line(const StepResult *result, uint32_t step_line);
// Copies the array and takes a reference to each.
void step_result_show(StepResult *result, Transcript *const *transcripts, size_t count);
// How many of `shown`, from the first, are commands that were in the background when it ended. Each
// has the end of its output as its response.
size_t step_result_count_backgrounds(const StepResult *result);
// Drops those references, but for those to the backgrounds, which nothing else keeps.
void step_result_hide(StepResult *result);
// Accepts NULL.
void step_result_free(StepResult *result);
