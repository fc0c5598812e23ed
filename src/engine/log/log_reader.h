// Reads one event log back into events. It passes on only what a run could have published, so
// whatever takes them may trust their order and their indexes. A log that breaks off ends as a run
// that did not finish.
#pragma once

#include "base/error.h"
#include "record/record.h"

// The first member of whatever takes the events, and with each what it owns. A graph must last
// until the next has been taken.
typedef struct EventSink {
    void (*take)(struct EventSink *sink, const Event *event);
} EventSink;

typedef enum {
    LOG_READ,
    LOG_REFUSED,      // unreadable, damaged, of a newer format, or no log
    LOG_CUT_AT_START, // it breaks off inside its first line
} LogOutcome;

// The error, in the arena, has the path and where there is one the line.
LogOutcome log_reader_replay(const char *path, EventSink *sink, Arena *arena, Error *error);

// The graph and each task's last state, or NULL. Released with record_free().
Record *log_reader_load(const char *path, Arena *arena, Error *error);
