// PostgreSQL, through libpq. Only connecting blocks, so a query costs no switch of threads.
#include "kinds/sql/driver.h"

#include "base/memory.h"
#include "loop/loop.h"

#include <libpq-fe.h>
#include <poll.h>

// clang-format off
#define LIBPQ_FUNCTIONS(X)                                                                         \
    X(PQcancel) X(PQclear) X(PQcmdStatus) X(PQcmdTuples) X(PQconnectPoll) X(PQconnectStartParams)  \
    X(PQconsumeInput) X(PQerrorMessage) X(PQexec) X(PQfinish) X(PQflush) X(PQfname)                \
    X(PQfreeCancel) X(PQfreemem) X(PQftype) X(PQgetCancel) X(PQgetResult) X(PQgetisnull)           \
    X(PQgetlength) X(PQgetvalue) X(PQisBusy) X(PQnfields) X(PQntuples) X(PQparameterStatus)        \
    X(PQresultErrorField) X(PQresultStatus) X(PQsendQueryParams) X(PQsetNoticeProcessor)           \
    X(PQsetSingleRowMode) X(PQsetnonblocking) X(PQsocket) X(PQstatus) X(PQunescapeBytea)
// clang-format on
#define LIBPQ_FUNCTION(name) LIBRARY_FUNCTION(Libpq, name)

typedef struct {
    LIBPQ_FUNCTIONS(LIBRARY_POINTER)
} Libpq;

static Libpq libpq;
static const LibraryFunction functions[] = {LIBPQ_FUNCTIONS(LIBPQ_FUNCTION){0}};
static Library library = {
    .file = "libpq.so.5", .package = "libpq5", .table = &libpq, .functions = functions};

// The ids of the built-in types never change.
enum {
    TYPE_BOOL = 16,
    TYPE_BYTEA = 17,
    TYPE_INT8 = 20,
    TYPE_INT2 = 21,
    TYPE_INT4 = 23,
    TYPE_OID = 26,
    TYPE_JSON = 114,
    TYPE_FLOAT4 = 700,
    TYPE_FLOAT8 = 701,
    TYPE_TIMESTAMP = 1114,
    TYPE_TIMESTAMPTZ = 1184,
    TYPE_NUMERIC = 1700,
    TYPE_JSONB = 3802,
};

enum { LOOK_UP_MS = 100 }; // how often a wait for the server looks whether it is still wanted

typedef struct {
    SqlSession session;
    PGconn *link;
} Postgres;

static PGconn *link_of(SqlSession *session) {
    return CONTAINER_OF(session, Postgres, session)->link;
}

// libpq would print it.
static void ignore_notice(void *unused __attribute__((unused)),
                          const char *words __attribute__((unused))) {
}

// libpq's own messages go on with lines of advice.
static void fail_on_link(PGconn *link, SqlResult *result, const char *before) {
    Slice words = slice_of(libpq.PQerrorMessage(link));
    words = slice_split(&words, '\n');
    rows_fail(result, "%s%.*s", before, SLICE_ARG(words));
}

static SqlWait lose(PGconn *link, SqlResult *result) {
    fail_on_link(link, result, "the connection was lost: ");
    result->spoils_connection = result->lost_connection = true;
    return (SqlWait){0};
}

static void connect_to(SqlSession *session, SqlResult *result) {
    if (!sql_open_library(&library, result))
        return;
    const char *const names[] = {"fallback_application_name", "dbname", "client_encoding", NULL};
    const char *const values[] = {"vero", session->url->text.data, "UTF8", NULL};
    PGconn *link = libpq.PQconnectStartParams(names, values, true);
    if (!link)
        memory_exhausted();
    CONTAINER_OF(session, Postgres, session)->link = link;
    libpq.PQsetNoticeProcessor(link, ignore_notice, NULL);
    PostgresPollingStatusType state =
        libpq.PQstatus(link) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (state != PGRES_POLLING_OK && state != PGRES_POLLING_FAILED && !session->is_abandoned) {
        struct pollfd wanted = {libpq.PQsocket(link),
                                state == PGRES_POLLING_READING ? POLLIN : POLLOUT, 0};
        if (poll(&wanted, 1, LOOK_UP_MS) > 0)
            state = libpq.PQconnectPoll(link);
    }
    if (state != PGRES_POLLING_OK) {
        fail_on_link(link, result, "");
        return;
    }
    const char *style = libpq.PQparameterStatus(link, "DateStyle");
    if (style && !slice_starts_with(slice_of(style), SLICE("ISO")))
        libpq.PQclear(libpq.PQexec(link, "set datestyle to iso"));
    libpq.PQsetnonblocking(link, true);
}

static CellType cell_type(Oid type) {
    switch (type) {
    case TYPE_BOOL:
        return CELL_BOOLEAN;
    case TYPE_BYTEA:
        return CELL_BYTES;
    case TYPE_INT2:
    case TYPE_INT4:
    case TYPE_INT8:
    case TYPE_OID:
    case TYPE_FLOAT4:
    case TYPE_FLOAT8:
    case TYPE_NUMERIC:
        return CELL_NUMBER;
    case TYPE_JSON:
    case TYPE_JSONB:
        return CELL_JSON;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMPTZ:
        return CELL_TIME;
    default:
        return CELL_TEXT;
    }
}

static void take_cell(const PGresult *row, int column, SqlResult *result) {
    const CellType type = cell_type(libpq.PQftype(row, column));
    const Slice text = {libpq.PQgetvalue(row, 0, column),
                        (size_t)libpq.PQgetlength(row, 0, column)};
    if (libpq.PQgetisnull(row, 0, column)) {
        rows_add_cell(result, type, (Slice){0});
    } else if (type == CELL_BYTES) {
        size_t size = 0;
        unsigned char *bytes = libpq.PQunescapeBytea((const unsigned char *)text.data, &size);
        if (!bytes)
            memory_exhausted();
        rows_add_cell(result, type, (Slice){(const char *)bytes, size});
        libpq.PQfreemem(bytes);
    } else {
        rows_add_cell(result, type, text);
    }
}

static void take_rows(PGresult *part, SqlResult *result) {
    const int width = libpq.PQnfields(part);
    if (!width && libpq.PQresultStatus(part) != PGRES_COMMAND_OK)
        rows_fail(result, "the query selects no column; name one");
    if (width && !result->columns) {
        rows_begin(result, (size_t)width);
        for (int i = 0; i < width; i++)
            rows_name_column(result, (size_t)i, slice_of(libpq.PQfname(part, i)));
    }
    for (int i = 0; i < width && libpq.PQntuples(part); i++)
        take_cell(part, i, result);
    if (slice_is_among(sql_first_word(slice_of(libpq.PQcmdStatus(part))),
                       "INSERT UPDATE DELETE MERGE"))
        slice_to_unsigned(slice_of(libpq.PQcmdTuples(part)), INT64_MAX, &result->affected);
}

static void take_error(PGconn *link, const PGresult *part, SqlResult *result) {
    const char *state = libpq.PQresultErrorField(part, PG_DIAG_SQLSTATE),
               *words = libpq.PQresultErrorField(part, PG_DIAG_MESSAGE_PRIMARY),
               *detail = libpq.PQresultErrorField(part, PG_DIAG_MESSAGE_DETAIL),
               *hint = libpq.PQresultErrorField(part, PG_DIAG_MESSAGE_HINT);
    if (state && words)
        rows_fail(result, "%s (SQLSTATE %s)%s%s%s%s", words, state, detail ? "; " : "",
                  detail ? detail : "", hint ? "; " : "", hint ? hint : "");
    else
        lose(link, result);
}

static void take(PGconn *link, PGresult *part, SqlResult *result) {
    const ExecStatusType status = libpq.PQresultStatus(part);
    if (status == PGRES_FATAL_ERROR) {
        take_error(link, part, result);
        return;
    }
    if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK || status == PGRES_COMMAND_OK)
        take_rows(part, result);
    else if (status == PGRES_EMPTY_QUERY)
        rows_fail(result, "the query holds no statement");
    else
        rows_fail(result, "a step cannot COPY from or to the client; use INSERT or SELECT");
    result->spoils_connection = rows_failed(result);
}

static SqlWait flush(PGconn *link, SqlResult *result) {
    const int unsent = libpq.PQflush(link);
    return unsent < 0 ? lose(link, result)
                      : (SqlWait){libpq.PQsocket(link), LOOP_READ | (unsent ? LOOP_WRITE : 0U)};
}

static SqlWait receive(SqlSession *session, const SqlQuery *query) {
    PGconn *link = link_of(session);
    SqlResult *result = query->result;
    const bool is_open = libpq.PQconsumeInput(link);
    while (!libpq.PQisBusy(link) && !result->spoils_connection) {
        PGresult *part = libpq.PQgetResult(link);
        if (!part)
            return is_open ? (SqlWait){0} : lose(link, result);
        take(link, part, result);
        libpq.PQclear(part);
    }
    if (result->spoils_connection)
        return (SqlWait){0};
    return is_open ? flush(link, result) : lose(link, result);
}

// All but bytes go as text of no type, which the server reads as what its place needs.
static SqlWait send_query(SqlSession *session, const SqlQuery *query) {
    PGconn *link = link_of(session);
    Arena *arena = &query->result->arena;
    const size_t count = query->param_count;
    const char **values = ARENA_ARRAY(arena, const char *, count);
    Oid *types = ARENA_ARRAY(arena, Oid, count);
    int *sizes = ARENA_ARRAY(arena, int, count), *is_binary = ARENA_ARRAY(arena, int, count);
    for (size_t i = 0; i < count; i++) {
        const Value param = query->params[i];
        if (param.kind == VALUE_BYTES) {
            values[i] = param.text;
            types[i] = TYPE_BYTEA;
            sizes[i] = (int)param.len;
            is_binary[i] = true;
        } else if (param.kind == VALUE_TIME) {
            values[i] = arena_format(arena, "%s+00", sql_plain_time(param, arena).data).data;
        } else if (param.kind == VALUE_BOOLEAN) {
            values[i] = param.boolean ? "true" : "false";
        } else if (param.kind != VALUE_NIL) {
            values[i] = param.text;
            if (strlen(param.text) < param.len)
                rows_fail(query->result,
                          "params[%zu] holds a NUL, which PostgreSQL's text cannot; pass bytes", i);
        }
    }
    if (rows_failed(query->result))
        return (SqlWait){0};
    if (!libpq.PQsendQueryParams(link, query->text.data, (int)count, types, values, sizes,
                                 is_binary, 0))
        return lose(link, query->result);
    // Else libpq would gather all rows before the limit could apply.
    libpq.PQsetSingleRowMode(link);
    return flush(link, query->result);
}

static void interrupt(SqlSession *session) {
    PGcancel *cancel = libpq.PQgetCancel(link_of(session));
    char words[256];
    if (cancel)
        libpq.PQcancel(cancel, words, sizeof words);
    libpq.PQfreeCancel(cancel);
}

static void close_link(SqlSession *session) {
    if (link_of(session))
        libpq.PQfinish(link_of(session));
}

const SqlDriver postgres_driver = {
    .session_size = sizeof(Postgres),
    .connect = connect_to,
    .send = send_query,
    .receive = receive,
    .interrupt = interrupt,
    .close = close_link,
};
