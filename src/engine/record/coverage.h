// How much of its contracts a run has reached, by the latest run of each task.
#pragma once

#include "record/record.h"

typedef struct {
    const ContractOutline *contract;
    const OperationOutline *outline;
    uint64_t requests;
    uint64_t *responses; // how many fell under each of the outline's
} CoveredOperation;

typedef struct {
    Slice name; // scrubbed
    uint64_t requests;
} UnmatchedRequest;

typedef struct {
    Arena arena;
    VECTOR(CoveredOperation) operations; // of every contract, in order
    size_t tested_operations, responses, tested_responses;
    uint64_t unmatched_requests;
    VECTOR(UnmatchedRequest) unmatched; // in order of name; not every request has one
} Coverage;

// Of the step that the run has just ended.
void coverage_note(Record *record, const TaskRun *run, ContractVisits visits);

// Whether none of the requests that were held against that contract matched it, or the run held
// none against any. One shard of several cannot tell, nor can a run that broke down before it had a
// response.
bool coverage_is_void_for(const Record *record, uint32_t contract);
// Whether that is so for any of its contracts.
bool coverage_is_void(const Record *record);

// `scrubber` may be NULL. The result borrows from the record's graph.
Coverage coverage_measure(const Record *record, Scrubber *scrubber);
void coverage_free(Coverage *coverage);

// How a run bears on a contract's known deviations. The names borrow from the record.
typedef struct {
    size_t met;
    // Those listed that their operation and status lacked, though every step of every plan that
    // uses the list ran and passed.
    VECTOR(Slice) gone;
    VECTOR(Slice) added; // by tasks that passed, in a run that updates the list
} Drift;

Drift coverage_drift(const Record *record, uint32_t contract);
void drift_free(Drift *drift);
