// Where each task of the latest load stands, and what it carries from one load to the next.
#pragma once

#include "run/active_task.h"
#include "run/fingerprint.h"

typedef struct {
    ActiveTask *active;   // while it runs
    Recording *recording; // of its latest run that sent anything, where the run keeps those
    CookieJar *jar;       // as that run left it, or NULL
    Effect effect;        // of that run
    Fingerprint ran_as;
    bool has_newer_needs; // one has been rerun since, so its results are not those that it read
    bool has_breakpoint;
    bool is_held_back;
    bool was_asked_for; // by name, so it is not held back
    bool restarts;      // it was cancelled in order to run again
    bool rechecks;      // when its turn comes, in place of sending
} RosterEntry;

// Each array has an element for each task.
typedef struct {
    Generation *generation;
    TaskChange *states;
    RosterEntry *entries;
    Fingerprint *fingerprints; // NULL where the run does not stay open
} Roster;

// Takes over the plan. All its tasks are waiting.
Roster roster_make(Plan *plan);
void roster_take_fingerprints(Roster *roster, uint64_t seed);
void roster_free(Roster *roster);

static inline const Plan *roster_plan(const Roster *roster) {
    return roster->generation->plan;
}

// Drops the results, the recording and the jar of the task's last run.
void roster_forget_run(Roster *roster, uint32_t task);
// Whether the task's assertions, as they are now, can be judged on what the entry recorded.
bool roster_can_recheck(const RosterEntry *entry, const Task *task);
// The jar with which the task starts, or NULL if it has none. The caller takes it over.
CookieJar *roster_make_jar(const Roster *roster, uint32_t task);

// By its graph_identity. GRAPH_NO_TASK if there is none.
uint32_t roster_find(const Roster *roster, Slice identity);
// For each task of `from`, the same task in `to`, or GRAPH_NO_TASK. Released with free().
uint32_t *roster_match(const Roster *from, const Roster *to);
