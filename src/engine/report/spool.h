// Text that a report has made of task runs, put aside until the report is written. Past a few
// megabytes it goes to a temporary file with no name. A zeroed Spool is empty.
#pragma once

#include "record/record.h"

#include <stdio.h>

typedef struct {
    uint64_t offset;
    uint64_t serial; // how many entries were ever made before it
    Nanos time;
    uint32_t size;
    uint32_t id, run; // the TaskRun's id and number
} SpoolEntry;

typedef struct {
    VECTOR(SpoolEntry) entries;
    Buffer text;     // the entries that are not in the file, and then the one being written
    uint64_t stored; // bytes in the file
    uint64_t end;    // of the last entry
    uint64_t made;   // entries, ever
    FILE *file;
    int error; // the errno of the first failure
} Spool;

void spool_free(Spool *spool);

// Makes an entry of what has been appended to `text` since the last one.
void spool_commit(Spool *spool, const TaskRun *run, Nanos time);

// Gives back the room of the runs that have been replaced, once that is most of it.
void spool_compact(Spool *spool, const Record *record);
// Leaves only the entries of each task's latest run, in order of time.
void spool_settle(Spool *spool, const Record *record);
// For each task id, the entry of its latest run or NULL. Released with free().
const SpoolEntry **spool_index(Spool *spool, const Record *record);

void spool_read(Spool *spool, const SpoolEntry *entry, Buffer *out);
// False, with errno set, if anything was lost.
bool spool_is_whole(const Spool *spool);
