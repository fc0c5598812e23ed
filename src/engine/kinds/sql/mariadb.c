// MariaDB and MySQL, through libmariadb.
#include "kinds/sql/driver.h"

#include "base/memory.h"
#include "value/number.h"

#include <errmsg.h>
#include <fcntl.h>
#include <mysql.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

// clang-format off
#define LIBMARIADB_FUNCTIONS(X)                                                                    \
    X(mariadb_field_attr) X(mysql_affected_rows) X(mysql_close) X(mysql_errno) X(mysql_error)      \
    X(mysql_fetch_fields) X(mysql_fetch_lengths) X(mysql_fetch_row) X(mysql_free_result)           \
    X(mysql_get_socket) X(mysql_init) X(mysql_more_results) X(mysql_next_result)                   \
    X(mysql_num_fields) X(mysql_options) X(mysql_query) X(mysql_real_connect) X(mysql_real_query)  \
    X(mysql_stmt_affected_rows) X(mysql_stmt_bind_param) X(mysql_stmt_bind_result)                 \
    X(mysql_stmt_close) X(mysql_stmt_errno) X(mysql_stmt_error) X(mysql_stmt_execute)              \
    X(mysql_stmt_fetch) X(mysql_stmt_fetch_column) X(mysql_stmt_init) X(mysql_stmt_more_results)   \
    X(mysql_stmt_next_result) X(mysql_stmt_param_count) X(mysql_stmt_prepare)                      \
    X(mysql_stmt_result_metadata) X(mysql_thread_id) X(mysql_use_result)
// clang-format on
#define LIBMARIADB_FUNCTION(name) LIBRARY_FUNCTION(Libmariadb, name)

typedef struct {
    LIBMARIADB_FUNCTIONS(LIBRARY_POINTER)
} Libmariadb;

static Libmariadb libmariadb;
static const LibraryFunction functions[] = {LIBMARIADB_FUNCTIONS(LIBMARIADB_FUNCTION){0}};
static Library library = {.file = "libmariadb.so.3",
                          .package = "libmariadb3",
                          .table = &libmariadb,
                          .functions = functions};

enum { BINARY_CHARSET = 63, KILL_SECONDS = 2, LONGEST_CONNECT_SECONDS = 24 * 60 * 60 };
// libmariadb rounds a number to fit the room that it is given, and a double can need this much.
enum { CELL_ROOM = 400 };

typedef struct {
    SqlSession session;
    MYSQL *link;
    // For `interrupt`, which may not touch the link. The descriptor is a duplicate, since the
    // library closes its own when the connection breaks.
    unsigned long id;
    int descriptor;
} Mariadb;

static Mariadb *mariadb_of(SqlSession *session) {
    return CONTAINER_OF(session, Mariadb, session);
}

static bool check_url(const SqlUrl *url, Arena *arena, Error *error) {
    for (size_t i = 0; i < url->options.count; i++)
        if (!slice_is(url->options.items[i].name, "ssl-ca") || !url->options.items[i].value.len)
            return error_set(error, arena, "the only option of a mysql:// URL is ssl-ca=FILE");
    return true;
}

static bool open_link(const SqlUrl *url, unsigned seconds, bool is_for_kill, MYSQL **opened) {
    MYSQL *link = *opened = libmariadb.mysql_init(NULL);
    if (!link)
        memory_exhausted();
    // Else "localhost" would mean a Unix socket, whatever the port.
    libmariadb.mysql_options(link, MYSQL_OPT_PROTOCOL, &(unsigned){MYSQL_PROTOCOL_TCP});
    // Else the server could ask for any file of this machine.
    libmariadb.mysql_options(link, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    libmariadb.mysql_options(link, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    libmariadb.mysql_options(link, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
    if (is_for_kill)
        libmariadb.mysql_options(link, MYSQL_OPT_READ_TIMEOUT, &seconds);
    else // A TIMESTAMP comes with no zone, in that of the session.
        libmariadb.mysql_options(link, MYSQL_INIT_COMMAND, "set time_zone = '+00:00'");
    const Slice authority = fields_find(url->options, SLICE("ssl-ca"));
    if (authority.data) {
        libmariadb.mysql_options(link, MYSQL_OPT_SSL_CA, authority.data);
        libmariadb.mysql_options(link, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &(my_bool){true});
    }
    return libmariadb.mysql_real_connect(link, url->host.data, url->user.data, url->password.data,
                                         url->database.len ? url->database.data : NULL, url->port,
                                         NULL, CLIENT_FOUND_ROWS | CLIENT_MULTI_RESULTS) != NULL;
}

static void fail(SqlResult *result, unsigned code, const char *words) {
    const bool is_lost = code == CR_SERVER_LOST || code == CR_SERVER_GONE_ERROR;
    // After a restart of the server, the connection's id may be another's, which must not be
    // killed.
    result->lost_connection |= is_lost && !rows_failed(result);
    rows_fail(result, "%s (error %u)", words, code);
    result->spoils_connection |= is_lost;
}

static void fail_on_link(MYSQL *link, SqlResult *result) {
    fail(result, libmariadb.mysql_errno(link), libmariadb.mysql_error(link));
}

static void connect_to(SqlSession *session, SqlResult *result) {
    Mariadb *mariadb = mariadb_of(session);
    // The step's own deadline comes first. This one only ends the thread.
    const Nanos left = (session->connect_deadline - clock_now()) / SECOND + 2;
    const Nanos seconds = left < 1                         ? 1
                          : left < LONGEST_CONNECT_SECONDS ? left
                                                           : LONGEST_CONNECT_SECONDS;
    mariadb->descriptor = -1;
    if (!sql_open_library(&library, result))
        return;
    if (!open_link(session->url, (unsigned)seconds, false, &mariadb->link)) {
        fail_on_link(mariadb->link, result);
        return;
    }
    mariadb->id = libmariadb.mysql_thread_id(mariadb->link);
    mariadb->descriptor = fcntl(libmariadb.mysql_get_socket(mariadb->link), F_DUPFD_CLOEXEC, 0);
}

static CellType cell_type(const MYSQL_FIELD *field) {
    MARIADB_CONST_STRING format = {0};
    libmariadb.mariadb_field_attr(&format, field, MARIADB_FIELD_ATTR_FORMAT_NAME);
    if (field->type == MYSQL_TYPE_JSON || slice_is((Slice){format.str, format.length}, "json"))
        return CELL_JSON;
    switch (field->type) {
    case MYSQL_TYPE_TINY:
        return field->length == 1 ? CELL_BOOLEAN : CELL_NUMBER;
    case MYSQL_TYPE_DATETIME:
    case MYSQL_TYPE_TIMESTAMP:
        return CELL_TIME;
    case MYSQL_TYPE_DATE:
    case MYSQL_TYPE_TIME:
        return CELL_TEXT;
    default:
        if (IS_NUM(field->type))
            return CELL_NUMBER;
        return field->charsetnr == BINARY_CHARSET ? CELL_BYTES : CELL_TEXT;
    }
}

static const CellType *begin_rows(MYSQL_RES *rows, SqlResult *result) {
    const size_t width = libmariadb.mysql_num_fields(rows);
    const MYSQL_FIELD *fields = libmariadb.mysql_fetch_fields(rows);
    CellType *types = ARENA_ARRAY(&result->arena, CellType, width);
    rows_begin(result, width);
    for (size_t i = 0; i < width; i++) {
        rows_name_column(result, i, (Slice){fields[i].name, fields[i].name_length});
        types[i] = cell_type(&fields[i]);
    }
    return types;
}

// The library reads all rows that are left before it frees a result, and they may have no end.
static void leave_rows_unread(const Mariadb *mariadb, SqlResult *result) {
    result->spoils_connection = true;
    shutdown(mariadb->descriptor, SHUT_RDWR);
}

static void read_text_rows(const Mariadb *mariadb, MYSQL_RES *rows, SqlResult *result) {
    const CellType *types = begin_rows(rows, result);
    for (MYSQL_ROW row = NULL; !rows_failed(result) && (row = libmariadb.mysql_fetch_row(rows));) {
        const unsigned long *sizes = libmariadb.mysql_fetch_lengths(rows);
        for (size_t i = 0; i < result->column_count; i++)
            rows_add_cell(result, types[i], (Slice){row[i], sizes[i]});
    }
    if (rows_failed(result))
        leave_rows_unread(mariadb, result);
    else if (libmariadb.mysql_errno(mariadb->link))
        fail_on_link(mariadb->link, result);
    libmariadb.mysql_free_result(rows);
}

// MySQL cannot prepare every statement, and preparing takes a round trip.
static void run_without_params(const Mariadb *mariadb, const SqlQuery *query) {
    MYSQL *link = mariadb->link;
    SqlResult *result = query->result;
    int status = libmariadb.mysql_real_query(link, query->text.data, query->text.len);
    while (status == 0 && !rows_failed(result)) {
        MYSQL_RES *rows = libmariadb.mysql_use_result(link);
        if (rows)
            read_text_rows(mariadb, rows, result);
        else
            result->affected = libmariadb.mysql_affected_rows(link);
        status = libmariadb.mysql_more_results(link) ? libmariadb.mysql_next_result(link) : -1;
    }
    if (status != -1)
        fail_on_link(link, result);
}

static MYSQL_BIND bind_param(Value param, Arena *arena) {
    int64_t integer = param.kind == VALUE_BOOLEAN && param.boolean;
    if (param.kind == VALUE_NIL)
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_NULL};
    if (param.kind == VALUE_BOOLEAN ||
        (param.kind == VALUE_NUMBER && number_to_int64(value_text(param), &integer)))
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_LONGLONG,
                            .buffer = ARENA_COPY_ARRAY(arena, &integer, 1)};
    const Slice text = param.kind == VALUE_TIME ? sql_plain_time(param, arena) : value_text(param);
    return (MYSQL_BIND){.buffer_type = param.kind == VALUE_NUMBER  ? MYSQL_TYPE_NEWDECIMAL
                                       : param.kind == VALUE_BYTES ? MYSQL_TYPE_BLOB
                                                                   : MYSQL_TYPE_STRING,
                        .buffer = (char *)text.data,
                        .buffer_length = text.len};
}

static void fail_on_statement(MYSQL_STMT *statement, SqlResult *result) {
    fail(result, libmariadb.mysql_stmt_errno(statement), libmariadb.mysql_stmt_error(statement));
}

static void take_cell(MYSQL_STMT *statement, unsigned column, const MYSQL_BIND *cell, CellType type,
                      SqlResult *result) {
    const size_t size = *cell->length;
    if (*cell->is_null || size <= CELL_ROOM) {
        rows_add_cell(result, type, *cell->is_null ? (Slice){0} : (Slice){cell->buffer, size});
        return;
    }
    MYSQL_BIND whole = {
        .buffer_type = MYSQL_TYPE_STRING, .buffer = memory_alloc(size), .buffer_length = size};
    if (libmariadb.mysql_stmt_fetch_column(statement, &whole, column, 0))
        fail_on_statement(statement, result);
    rows_add_cell(result, type, (Slice){whole.buffer, size});
    free(whole.buffer);
}

static void read_bound_rows(const Mariadb *mariadb, MYSQL_STMT *statement, MYSQL_RES *columns,
                            SqlResult *result) {
    const CellType *types = begin_rows(columns, result);
    Arena *arena = &result->arena;
    MYSQL_BIND *cells = ARENA_ARRAY(arena, MYSQL_BIND, result->column_count);
    for (size_t i = 0; i < result->column_count; i++)
        cells[i] = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_STRING,
                                .buffer = arena_alloc(arena, CELL_ROOM),
                                .buffer_length = CELL_ROOM,
                                .length = ARENA_NEW(arena, unsigned long),
                                .is_null = ARENA_NEW(arena, my_bool)};
    int status = libmariadb.mysql_stmt_bind_result(statement, cells) ? 1 : 0;
    while (status != 1 && !rows_failed(result) &&
           (status = libmariadb.mysql_stmt_fetch(statement)) != MYSQL_NO_DATA)
        for (unsigned i = 0; i < result->column_count && status != 1; i++)
            take_cell(statement, i, &cells[i], types[i], result);
    if (rows_failed(result))
        leave_rows_unread(mariadb, result);
    else if (status == 1)
        fail_on_statement(statement, result);
    libmariadb.mysql_free_result(columns);
}

static void run_prepared(const Mariadb *mariadb, MYSQL_STMT *statement, const SqlQuery *query) {
    SqlResult *result = query->result;
    if (libmariadb.mysql_stmt_prepare(statement, query->text.data, query->text.len)) {
        fail_on_statement(statement, result);
        return;
    }
    if (!sql_check_param_count(query, libmariadb.mysql_stmt_param_count(statement)))
        return;
    MYSQL_BIND *params = ARENA_ARRAY(&result->arena, MYSQL_BIND, query->param_count);
    for (size_t i = 0; i < query->param_count; i++)
        params[i] = bind_param(query->params[i], &result->arena);
    int status = libmariadb.mysql_stmt_bind_param(statement, params) ||
                 libmariadb.mysql_stmt_execute(statement);
    while (status == 0 && !rows_failed(result)) {
        MYSQL_RES *columns = libmariadb.mysql_stmt_result_metadata(statement);
        if (columns)
            read_bound_rows(mariadb, statement, columns, result);
        else
            result->affected = libmariadb.mysql_stmt_affected_rows(statement);
        status = libmariadb.mysql_stmt_more_results(statement)
                     ? libmariadb.mysql_stmt_next_result(statement)
                     : -1;
    }
    if (status != -1)
        fail_on_statement(statement, result);
}

static void run(SqlSession *session, const SqlQuery *query) {
    const Mariadb *mariadb = mariadb_of(session);
    SqlResult *result = query->result;
    if (query->param_count) {
        MYSQL_STMT *statement = libmariadb.mysql_stmt_init(mariadb->link);
        if (!statement)
            memory_exhausted();
        run_prepared(mariadb, statement, query);
        libmariadb.mysql_stmt_close(statement);
    } else {
        run_without_params(mariadb, query);
    }
    // With RETURNING, the server sends the rows in place of their count.
    if (result->column_count &&
        slice_is_among_caseless(sql_first_word(query->text), "insert replace update delete"))
        result->affected = result->cell_count / result->column_count;
}

// The protocol has no cancel request, and a server may never notice that its client has gone.
static void interrupt(SqlSession *session) {
    const Mariadb *mariadb = mariadb_of(session);
    MYSQL *other = NULL;
    char kill[sizeof "kill 18446744073709551615"];
    snprintf(kill, sizeof kill, "kill %lu", mariadb->id);
    if (open_link(session->url, KILL_SECONDS, true, &other))
        libmariadb.mysql_query(other, kill);
    libmariadb.mysql_close(other);
    shutdown(mariadb->descriptor, SHUT_RDWR);
}

static void close_link(SqlSession *session) {
    const Mariadb *mariadb = mariadb_of(session);
    if (mariadb->link)
        libmariadb.mysql_close(mariadb->link);
    if (mariadb->descriptor >= 0)
        close(mariadb->descriptor);
}

const SqlDriver mariadb_driver = {
    .session_size = sizeof(Mariadb),
    .check_url = check_url,
    .connect = connect_to,
    .run = run,
    .interrupt = interrupt,
    .close = close_link,
};
