// Where each task of the latest load stands, and what it carries from one load to the next.
#pragma once

#include "plan/load/fingerprint.h"
#include "run/step/active_task.h"

typedef struct {
    ActiveTask *active; // while it runs
    SavedCalls *saved;  // of its latest run that sent anything, where the run keeps those
    CookieJar *jar;     // as that run left it, or NULL
    Fingerprint ran_as;
    Effect effect;            // of that run
    bool has_newer_needs : 1; // one has been rerun since, so its results are not those that it read
    bool has_breakpoint : 1;
    bool is_held_back : 1;
    bool was_asked_for : 1; // by name, so it is not held back
    bool comes_along : 1;   // a clean-up that nobody picked, so it is held back
    bool goes_first : 1;    // a clean-up that a rerun waits for
    bool is_cleaned : 1;    // a clean-up has removed what it made
    bool restarts : 1;      // it was cancelled in order to run again
    bool rechecks : 1;      // when its turn comes, in place of sending
} TaskEntry;

// Each array has an element for each task.
typedef struct {
    Generation *generation;
    TaskChange *states;
    TaskEntry *entries;
    Fingerprint *fingerprints; // NULL where the run does not stay open
} TaskTable;

// Takes over the plan. All its tasks are waiting.
TaskTable task_table_make(Plan *plan);
void task_table_take_fingerprints(TaskTable *table, uint64_t seed);
void task_table_free(TaskTable *table);

static inline const Plan *task_table_plan(const TaskTable *table) {
    return table->generation->plan;
}

// Drops the results, the saved calls and the jar of the task's last run.
void task_table_forget_run(TaskTable *table, uint32_t task);
// A clean-up has passed.
void task_table_note_cleaned(TaskTable *table, uint32_t clean_up);
// Whether the task's assertions, as they are now, can be judged on what the entry recorded.
bool task_table_can_recheck(const TaskEntry *entry, const Task *task);
// The jar with which the task starts, or NULL if it has none. The caller takes it over.
CookieJar *task_table_make_jar(const TaskTable *table, uint32_t task);

// By its graph_identity. GRAPH_NO_TASK if there is none.
uint32_t task_table_find(const TaskTable *table, Slice identity);
// For each task, whether it is among these graph_identities, each of which ends in a NUL. Released
// with free().
bool *task_table_find_all(const TaskTable *table, Slice identities);
// For each task of `from`, the same task in `to`, or GRAPH_NO_TASK. Released with free().
uint32_t *task_table_match(const TaskTable *from, const TaskTable *to);
