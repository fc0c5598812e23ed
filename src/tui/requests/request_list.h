// The run's requests that the filter lets through, in order, with a cursor.
#pragma once

#include "tui/task_list.h"

// The earliest, the slowest or the largest first.
typedef enum { ORDER_TIME, ORDER_DURATION, ORDER_SIZE, ORDER_COUNT } RequestOrder;

typedef struct {
    int64_t key;
    FoundRequest request;
} RequestRow;

// A zeroed one is ready.
typedef struct {
    RequestOrder order;
    VECTOR(RequestRow) rows;
    Scroll scroll;
    bool was_moved;
    size_t total;      // without the filter
    uint32_t *counted; // for each task, how many of its transcripts that has seen
    Scan scan;         // from its first refresh on
    uint64_t query_version, total_version;
} RequestList;

// Only its order stays, for the record's next graph.
void request_list_free(RequestList *list);
// Takes in what is new, for about that long. The cursor stays on its request once it was moved.
void request_list_refresh(RequestList *list, const TaskList *tasks, Scrubber *scrubber,
                          Nanos budget);
void request_list_sort(RequestList *list, RequestOrder order);

// NULL where its task has started afresh since.
const KeptTranscript *request_list_at(const RequestList *list, size_t row);
// Of the bodies that it received.
size_t request_size(const Transcript *transcript);
