// Tries a query on a whole record, a few milliseconds at a time, and keeps up as the record grows.
// A task is looked at again only where it has changed.
#pragma once

#include "base/vector.h"
#include "tui/filter/matcher.h"

typedef enum {
    SCAN_TASKS,    // a task matches if one of its requests does, or one of its steps as written
    SCAN_REQUESTS, // each request that has ended is tried by itself
} ScanKind;

typedef struct {
    uint64_t stamp;    // of the run as it was tried; 0 where it has yet to be
    uint32_t searched; // of its transcripts
    uint32_t round;    // grows whenever it is tried afresh
    bool is_done, is_found;
    bool is_listed; // the last answer, which stands until there is a new one
} TaskScan;

// It holds as long as the task's scan is in that round.
typedef struct {
    uint32_t task, index, round;
} FoundRequest;

typedef struct {
    ScanKind kind;
    Matcher matcher;
    TaskScan *tasks;
    uint32_t next;    // task
    uint64_t version; // the record's, when the pass in hand began; 0 before any
    uint32_t work;    // since it last read the clock
    bool is_busy;     // within a pass
    bool is_first;    // which is the first for its query
    // Whoever reads these two clears them.
    VECTOR(FoundRequest) found;
    bool has_changed; // some task's answer, or the round of one whose requests were found
} Scan;

// It borrows the query, and starts with every task listed.
void scan_init(Scan *scan, ScanKind kind, const Record *record, const Query *query);
void scan_free(Scan *scan);
// The query has changed.
void scan_restart(Scan *scan);
// Goes on for about that long. `scrubber` is NULL while secrets are shown.
void scan_run(Scan *scan, Scrubber *scrubber, Nanos budget);
