// Reads one event log. A log that breaks off ends as a run that did not finish.
#pragma once

#include "base/error.h"
#include "log/log_replay.h"
#include "record/record.h"

typedef enum {
    LOG_READ,
    LOG_REFUSED, // unreadable, damaged, of a newer format, or no log
    LOG_UNBEGUN, // it breaks off inside its first line
} LogOutcome;

// The error, in the arena, has the path and where there is one the line.
LogOutcome log_reader_replay(const char *path, EventSink *sink, Arena *arena, Error *error);

// The graph and each task's last state, or NULL. Released with record_free().
Record *log_reader_load(const char *path, Arena *arena, Error *error);
