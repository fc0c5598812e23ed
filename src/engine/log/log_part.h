// One shard's log, held in memory until it is merged with the others.
#pragma once

#include "log/log_reader.h"

typedef struct {
    size_t first_event; // of its latest run
    State state;
} PartTask;

typedef struct {
    EventSink sink;
    const char *path;
    Graph *graph;
    PartTask *tasks;
    VECTOR(Event) events; // of its tasks, in the log's order; each is owned until it is passed on
    Event end;
    bool has_changed_graph;
} LogPart;

// The part must be freed whatever the outcome.
LogOutcome log_part_read(LogPart *part, const char *path, Arena *arena, Error *error);
void log_part_free(LogPart *part);

// Whether they are shards of one run, in order and none twice. If not, the error says why by name.
bool log_part_check_set(const LogPart *parts, size_t count, Arena *arena, Error *error);
