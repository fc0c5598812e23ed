// What vero needs of a database's library. A session is used by one thread at a time, but for
// `interrupt`.
#pragma once

#include "base/library.h"
#include "kinds/sql/rows.h"
#include "kinds/sql/sql_url.h"

// The first member of a driver's own state.
typedef struct {
    const SqlUrl *url;
    Nanos connect_deadline;
    atomic_bool is_abandoned; // whatever waits may give up
} SqlSession;

typedef struct {
    Slice text;          // ends with a NUL
    const Value *params; // nil, booleans, numbers, strings, bytes and times; texts end with a NUL
    size_t param_count;
    SqlResult *result;
} SqlQuery;

typedef struct {
    int descriptor;
    unsigned events; // of LoopEvent; 0 once the query has ended
} SqlWait;

struct SqlDriver {
    size_t session_size;
    // Refuses an option of the URL that it does not know. May be NULL.
    bool (*check_url)(const SqlUrl *url, Arena *arena, Error *error);
    // It blocks. Where it fails, it fails the result.
    void (*connect)(SqlSession *session, SqlResult *result);
    // A driver has either `run`, which blocks, or `send` and `receive`, which never do.
    void (*run)(SqlSession *session, const SqlQuery *query);
    SqlWait (*send)(SqlSession *session, const SqlQuery *query);
    SqlWait (*receive)(SqlSession *session, const SqlQuery *query);
    // Has the server stop the query, also while `run` blocks on another thread. It may block, and
    // may be NULL.
    void (*interrupt)(SqlSession *session);
    // Rolls back what is not committed. It also follows a `connect` that failed.
    void (*close)(SqlSession *session);
};

extern const SqlDriver postgres_driver, mariadb_driver, sqlite_driver;

// Fails the result unless the library opens.
bool sql_open_library(Library *library, SqlResult *result);
// What follows any white space, comments and semicolons at the start.
Slice sql_skip_comments(Slice query);
// The first keyword of a statement, past any comments.
Slice sql_first_word(Slice query);
// In UTC and with no zone, as MySQL and SQLite write one: "2024-05-01 12:30:00".
Slice sql_plain_time(Value time, Arena *arena);
// Fails the result unless the query has so many parameters.
bool sql_check_param_count(const SqlQuery *query, size_t wanted);
