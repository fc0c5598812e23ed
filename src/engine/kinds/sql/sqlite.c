// SQLite, which runs in this process.
#include "kinds/sql/driver.h"

#include "base/memory.h"
#include "value/number.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>

// clang-format off
#define LIBSQLITE_FUNCTIONS(X)                                                                     \
    X(sqlite3_bind_blob) X(sqlite3_bind_double) X(sqlite3_bind_int) X(sqlite3_bind_int64)          \
    X(sqlite3_bind_null) X(sqlite3_bind_parameter_count) X(sqlite3_bind_parameter_name)            \
    X(sqlite3_bind_text) X(sqlite3_busy_handler) X(sqlite3_changes64) X(sqlite3_close)             \
    X(sqlite3_column_blob) X(sqlite3_column_bytes) X(sqlite3_column_count)                         \
    X(sqlite3_column_decltype) X(sqlite3_column_double) X(sqlite3_column_name)                     \
    X(sqlite3_column_text) X(sqlite3_column_type) X(sqlite3_errmsg) X(sqlite3_errstr)              \
    X(sqlite3_finalize) X(sqlite3_open_v2) X(sqlite3_prepare_v2) X(sqlite3_progress_handler)       \
    X(sqlite3_sleep) X(sqlite3_step) X(sqlite3_system_errno) X(sqlite3_total_changes64)
// clang-format on
#define LIBSQLITE_FUNCTION(name) LIBRARY_FUNCTION(Libsqlite, name)

typedef struct {
    LIBSQLITE_FUNCTIONS(LIBRARY_POINTER)
} Libsqlite;

static Libsqlite libsqlite;
static const LibraryFunction functions[] = {LIBSQLITE_FUNCTIONS(LIBSQLITE_FUNCTION){0}};
static Library library = {.file = "libsqlite3.so.0",
                          .package = "libsqlite3-0",
                          .table = &libsqlite,
                          .functions = functions};

enum { STEPS_BETWEEN_LOOKS = 1000, BUSY_PAUSE_MS = 2, DOUBLE_ROOM = 32 };

typedef struct {
    SqlSession session;
    sqlite3 *database;
} Sqlite;

static sqlite3 *database_of(SqlSession *session) {
    return CONTAINER_OF(session, Sqlite, session)->database;
}

static bool check_url(const SqlUrl *url, Arena *arena, Error *error) {
    for (size_t i = 0; i < url->options.count; i++)
        if (!slice_is(url->options.items[i].name, "mode") ||
            !slice_is_among(url->options.items[i].value, "ro rw rwc"))
            return error_set(error, arena,
                             "the only option of a sqlite: URL is mode, which is ro, rw or rwc");
    return true;
}

static int is_abandoned(void *session) {
    return ((SqlSession *)session)->is_abandoned;
}

// A lock is waited for, as a server would, until the step's timeout.
static int waits_for_lock(void *session, int tries __attribute__((unused))) {
    libsqlite.sqlite3_sleep(BUSY_PAUSE_MS);
    return !is_abandoned(session);
}

static void open_file(SqlSession *session, SqlResult *result) {
    if (!sql_open_library(&library, result))
        return;
    const Slice mode = fields_find(session->url->options, SLICE("mode"));
    const char *path = session->url->database.data;
    const bool creates = slice_is(mode, "rwc");
    const int flags = (slice_is(mode, "ro") ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE) |
                      (creates ? SQLITE_OPEN_CREATE : 0);
    sqlite3 **database = &CONTAINER_OF(session, Sqlite, session)->database;
    if (libsqlite.sqlite3_open_v2(path, database, flags, NULL) == SQLITE_OK) {
        libsqlite.sqlite3_progress_handler(*database, STEPS_BETWEEN_LOOKS, is_abandoned, session);
        libsqlite.sqlite3_busy_handler(*database, waits_for_lock, session);
    } else if (!creates && libsqlite.sqlite3_system_errno(*database) == ENOENT) {
        rows_fail(result, "there is no file %s; check the path, or add ?mode=rwc to create it",
                  path);
    } else {
        rows_fail(result, "%s: %s", path, libsqlite.sqlite3_errmsg(*database));
    }
}

// With the fewest digits that read back as the same double.
static Slice write_double(double number, char room[DOUBLE_ROOM]) {
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(room, DOUBLE_ROOM, "%.*g", digits, number);
        if (strtod(room, NULL) == number)
            break;
    }
    return slice_of(room);
}

// One that neither an integer nor a double holds goes as text, so that it loses no digit.
static int bind_number(sqlite3_stmt *statement, int place, Slice text) {
    int64_t integer = 0;
    if (!strpbrk(text.data, ".eE") && number_to_int64(text, &integer))
        return libsqlite.sqlite3_bind_int64(statement, place, integer);
    char room[DOUBLE_ROOM];
    const double number = strtod(text.data, NULL);
    if (isfinite(number) && number_compare(write_double(number, room), text) == 0)
        return libsqlite.sqlite3_bind_double(statement, place, number);
    return libsqlite.sqlite3_bind_text(statement, place, text.data, (int)text.len, SQLITE_STATIC);
}

static int bind_param(sqlite3_stmt *statement, int place, Value param, Arena *arena) {
    if (param.kind == VALUE_NIL)
        return libsqlite.sqlite3_bind_null(statement, place);
    if (param.kind == VALUE_BOOLEAN)
        return libsqlite.sqlite3_bind_int(statement, place, param.boolean);
    if (param.kind == VALUE_NUMBER)
        return bind_number(statement, place, value_text(param));
    if (param.kind == VALUE_BYTES)
        return libsqlite.sqlite3_bind_blob(statement, place, param.text, (int)param.len,
                                           SQLITE_STATIC);
    const Slice text = param.kind == VALUE_TIME ? sql_plain_time(param, arena) : value_text(param);
    return libsqlite.sqlite3_bind_text(statement, place, text.data, (int)text.len, SQLITE_STATIC);
}

// From 1. To SQLite "$2" is only a name, which it numbers by where it first stands.
static size_t param_number(sqlite3_stmt *statement, int place) {
    const char *name = libsqlite.sqlite3_bind_parameter_name(statement, place);
    uint64_t number = 0;
    return name && name[0] == '$' && slice_to_unsigned(slice_of(name + 1), INT32_MAX, &number) &&
                   number
               ? number
               : (size_t)place;
}

static void bind_params(sqlite3_stmt *statement, const SqlQuery *query) {
    const int places = libsqlite.sqlite3_bind_parameter_count(statement);
    size_t wanted = 0;
    for (int place = 1; place <= places; place++)
        if (param_number(statement, place) > wanted)
            wanted = param_number(statement, place);
    if (!sql_check_param_count(query, wanted))
        return;
    for (int place = 1; place <= places; place++) {
        const int status =
            bind_param(statement, place, query->params[param_number(statement, place) - 1],
                       &query->result->arena);
        if (status != SQLITE_OK)
            rows_fail(query->result, "%s", libsqlite.sqlite3_errstr(status));
    }
}

// SQLite stores none of these types, so only a column's declaration tells them.
static CellType declared_type(sqlite3_stmt *statement, int column) {
    const char *declared = libsqlite.sqlite3_column_decltype(statement, column);
    const Slice type = sql_first_word(slice_of(declared ? declared : ""));
    if (slice_is_among_caseless(type, "boolean bool"))
        return CELL_BOOLEAN;
    if (slice_is_among_caseless(type, "datetime timestamp timestamptz"))
        return CELL_TIME;
    return slice_is_among_caseless(type, "json jsonb") ? CELL_JSON : CELL_TEXT;
}

static void take_cell(sqlite3_stmt *statement, int column, CellType declared, SqlResult *result) {
    const int stored = libsqlite.sqlite3_column_type(statement, column);
    char room[DOUBLE_ROOM];
    if (stored == SQLITE_NULL) {
        rows_add_cell(result, declared, (Slice){0});
    } else if (stored == SQLITE_FLOAT) {
        rows_add_cell(result, CELL_NUMBER,
                      write_double(libsqlite.sqlite3_column_double(statement, column), room));
    } else {
        const char *bytes = stored == SQLITE_BLOB
                                ? libsqlite.sqlite3_column_blob(statement, column)
                                : (const void *)libsqlite.sqlite3_column_text(statement, column);
        const Slice text = {bytes ? bytes : "",
                            (size_t)libsqlite.sqlite3_column_bytes(statement, column)};
        const bool is_number = stored == SQLITE_INTEGER && declared != CELL_BOOLEAN;
        rows_add_cell(result,
                      stored == SQLITE_BLOB ? CELL_BYTES
                      : is_number           ? CELL_NUMBER
                                            : declared,
                      text);
    }
}

static void read_rows(sqlite3 *database, sqlite3_stmt *statement, SqlResult *result) {
    const int64_t changes_before = libsqlite.sqlite3_total_changes64(database);
    // The first step prepares the statement again if the schema has changed, so columns come after.
    int status = libsqlite.sqlite3_step(statement);
    const int width = libsqlite.sqlite3_column_count(statement);
    CellType *types = ARENA_ARRAY(&result->arena, CellType, (size_t)width);
    rows_begin(result, (size_t)width);
    for (int i = 0; i < width; i++) {
        rows_name_column(result, (size_t)i, slice_of(libsqlite.sqlite3_column_name(statement, i)));
        types[i] = declared_type(statement, i);
    }
    for (; status == SQLITE_ROW && !rows_failed(result); status = libsqlite.sqlite3_step(statement))
        for (int i = 0; i < width; i++)
            take_cell(statement, i, types[i], result);
    if (status != SQLITE_DONE)
        rows_fail(result, "%s", libsqlite.sqlite3_errmsg(database));
    // sqlite3_changes keeps the count of the last statement that had one.
    if (libsqlite.sqlite3_total_changes64(database) != changes_before)
        result->affected = (uint64_t)libsqlite.sqlite3_changes64(database);
}

static void run(SqlSession *session, const SqlQuery *query) {
    sqlite3 *database = database_of(session);
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    if (libsqlite.sqlite3_prepare_v2(database, query->text.data, -1, &statement, &rest) !=
        SQLITE_OK)
        rows_fail(query->result, "%s", libsqlite.sqlite3_errmsg(database));
    else if (!statement)
        rows_fail(query->result, "the query holds no statement");
    else if (sql_skip_comments(slice_of(rest)).len)
        rows_fail(query->result, "the query holds more than one statement; give each a step");
    else
        bind_params(statement, query);
    if (!rows_failed(query->result))
        read_rows(database, statement, query->result);
    libsqlite.sqlite3_finalize(statement);
}

static void close_file(SqlSession *session) {
    if (database_of(session))
        libsqlite.sqlite3_close(database_of(session));
}

const SqlDriver sqlite_driver = {
    .session_size = sizeof(Sqlite),
    .check_url = check_url,
    .connect = open_file,
    .run = run,
    .close = close_file,
};
