// A query's result. A driver writes it cell by cell, as JSON; that becomes a part of the
// transcript, from which expressions read `rows` and `rowsAffected`.
#pragma once

#include "record/answer.h"

// How the text of a cell is to be read. Text that does not have this form stays text, as NaN does.
typedef enum {
    CELL_TEXT,
    CELL_NUMBER,
    CELL_BOOLEAN, // t, f, 1 or 0
    CELL_TIME,    // in UTC unless it has a zone
    CELL_JSON,
    CELL_BYTES,
} CellType;

typedef struct {
    Slice name;
    unsigned types; // a bit for each CellType that its cells had
} SqlColumn;

// Set `limit` in a zeroed one. Once it has failed, nothing more is added to it.
typedef struct {
    size_t limit; // in bytes of JSON
    Arena arena;
    Buffer json;
    SqlColumn *columns;
    size_t column_count, cell_count;
    uint64_t affected;
    Slice error;            // `data` is NULL until it fails
    bool spoils_connection; // it was lost, or is still busy with the query
    bool lost_connection;
} SqlResult;

static inline bool rows_failed(const SqlResult *result) {
    return result->error.data != NULL;
}

// The first failure stays.
__attribute__((format(printf, 2, 3))) void rows_fail(SqlResult *result, const char *format, ...);
// Name every column, and then add the cells in order. A cell whose `data` is NULL is a null.
void rows_begin(SqlResult *result, size_t column_count);
void rows_name_column(SqlResult *result, size_t index, Slice name);
void rows_add_cell(SqlResult *result, CellType type, Slice text);

// Gives the transcript its outcome and its received part.
void rows_finish(SqlResult *result, Transcript *transcript);
void rows_free(SqlResult *result);

extern AnswerType sql_answers;
