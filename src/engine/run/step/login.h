// Logins, which are the tasks that have `validFor`, and what other tasks hold of them. Each run of
// a login leaves an edition that never changes, so a worker reads it without the lock. Unless a
// function says otherwise it needs the lock. See also renewal.h.
#pragma once

#include "kinds/http/cookie_jar.h"
#include "plan/login_steps.h"
#include "run/generation.h"

typedef struct RunContext RunContext;
typedef struct TaskContext TaskContext;

typedef struct {
    RenewedResults renewed;
    CookieJar *jar;  // or NULL
    uint64_t number; // rises through the run, from 1
} Edition;

// It outlasts a new load of the plans, so that a refresh token is spent only once.
typedef struct Login {
    size_t references;
    Generation *generation; // in which it first ran, and runs again
    uint32_t task;
    LoginSteps renewed;
    // For each step, from the first run: its results where it runs once, and else its parameters
    // where it calls a flow that starts with such a step.
    Results *kept;
    CookieJar *first_jar;     // as it was before the first step that is renewed, or NULL
    RenewedResults before;    // of the run that this one replaces, where it reads its own results
    RenewedResults *attempts; // that of each Edition, passed or not, from the latest; or NULL
    const Edition *edition;   // the latest that passed; NULL while its first run stands
    Nanos due;                // for renewal, on clock_now()
    Nanos renewed_at;
    struct Renewal *renewal; // under way, or NULL
    struct Login *lent;      // of the lender, which owns all that this one points to; or NULL
} Login;

// A zeroed one has none.
typedef struct {
    VECTOR(Login *) all; // the latest run of each
    uint64_t editions;
    RunContext *lender; // or NULL
} Logins;

void logins_free(Logins *logins);

// With the lender's lock. A renewal of one of these then counts for the lender too, which must
// outlast them.
Logins logins_borrow(RunContext *lender);

// Where the task is a login, makes it due.
void logins_expire(const Logins *logins, const Plan *plan, uint32_t task);

// The editions that one call reads. It never changes, and lasts until its task ends.
typedef struct {
    const LoginResults *results; // as the leases; in a renewal its own last run follows them
    size_t count;
    const Edition *const *jars; // from the oldest
    size_t jar_count;
    uint64_t newest; // of their numbers, or 0
} Credentials;

// These two are for any thread. The jar may be NULL.
void credentials_enter_scope(const Credentials *credentials, StepScope *scope);
void credentials_enter_jar(const Credentials *credentials, CookieJar *jar);

// The logins that a running task can use.
typedef struct Leases Leases;

// The same pointer until one of them is renewed.
const Credentials *leases_credentials(Leases *leases);
// One that is due for renewal, or NULL. With `is_read`, as `logins_read` in a StepScope, only one
// that is read or lends cookies. Not one that has been renewed `since` and was due at once.
Login *leases_find_due(const Leases *leases, const bool *is_read, Nanos since);
// A step of the task sent a request at that time, whose answer is valid for so long.
void leases_note_validity(Leases *leases, Nanos sent_at, Nanos valid_for);

// Gives the task its leases. One that is a login takes the place of its earlier run.
void login_begin_task(TaskContext *task);
void login_end_task(TaskContext *task, State state);
// Takes over the edition of a renewal that has ended, and fills in what it lacks from the last.
void login_add_attempt(Logins *logins, Login *login, Edition *edition, bool has_passed);

// The rest is for any task, and does nothing unless that is a login.

// A step of the first run is over. Its results are those of its frame from `results_before` on.
void login_keep_step(TaskContext *task, uint32_t index, size_t results_before);
// Where a renewal leaves out the step, adds the results that it had, and returns true.
bool login_replay_step(TaskContext *task, uint32_t index);
// The call at `index` is about to enter its flow, whose first step is `first`. A renewal must log
// in as the user that the flow made, so it gets the parameters of the first run.
void login_settle_params(TaskContext *task, uint32_t index, uint32_t first, Results *params);
