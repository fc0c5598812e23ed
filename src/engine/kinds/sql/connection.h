// A task's connections to databases, and the calls that go over them. Whatever blocks runs on a
// thread of its own, so a call can always end at its deadline.
#pragma once

#include "kinds/sql/driver.h"
#include "plan/step_kind.h"

// The `kind_data` of a transcript, in its arena.
typedef struct {
    SqlUrl url;
    Slice directory; // from which the URL was read
    SqlQuery query;
    bool is_alone; // it has a connection of its own, and not the task's
} SqlRequest;

// These are operations of a StepKind, whose client is the loop.
void *sql_open(const CallOptions *options, Arena *arena, Error *error);
// Gives the servers a moment to hear of the cancelled queries and the closed connections.
void sql_close(void *shared);
void sql_start(void *loop, Call *call);
void sql_cancel(void *loop, Call *call);
Activity sql_snapshot(const Call *call, Transcript *into);

// Its texts end with a NUL.
SqlQuery sql_query_copy(const SqlQuery *query, Arena *arena);
