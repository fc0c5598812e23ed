// Keeps the bodies in a record under a limit. Those of earlier runs go first, then those of passed
// tasks, then of running ones, and last those of tasks that did not pass; among each, the oldest
// first.
#pragma once

#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Record Record;

typedef enum { WORTH_PASSED, WORTH_RUNNING, WORTH_FAILED, WORTH_COUNT } BodyWorth;

typedef struct {
    size_t limit, used;
    bool has_earlier_runs; // with bodies
    size_t dropped;        // transcripts that have lost a body
    struct {
        VECTOR(uint32_t) tasks;
        size_t next;
    } queues[WORTH_COUNT];
} BodyBudget;

// The task has a new last transcript.
void body_budget_add(Record *record, uint32_t task);
void body_budget_task_ended(Record *record, uint32_t task);
// The record has a new graph.
void body_budget_recount(Record *record);
void body_budget_free(BodyBudget *budget);
