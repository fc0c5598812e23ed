// CSV as spreadsheets save it: named columns, and rows of text.
#pragma once

#include "base/error.h"
#include "base/table.h"

// Rows that are empty, and columns without a name, are left out.
typedef struct {
    Slice *names;
    const Table *columns;   // the index of each name
    const char *text;       // every cell, a row at a time
    const uint32_t *starts; // of each cell in that, and then its end
    const uint32_t *lines;  // where each row starts
    uint32_t column_count, row_count;
    uint32_t header_line;
    uint32_t lookalike_line; // of a row with more of the wanted names than the header, or 0
} CsvTable;

typedef struct {
    // Columns that the header should have. They tell the separator (a comma, a semicolon or a tab)
    // from text. A column in another letter case takes their spelling, where only one can be meant.
    const Slice *wanted;
    size_t wanted_count;
    uint32_t max_rows; // reading stops at the first row past these, which the table still has
} CsvOptions;

// Reads UTF-8 into the arena. A cell keeps its spaces, unless the header has one after its first
// separator. False, with a line, on a stray quote, a ragged row, a column twice or too many cells.
bool csv_table_read(Slice text, const CsvOptions *options, Arena *arena, CsvTable *table,
                    Error *error);

static inline Slice csv_table_cell(const CsvTable *table, uint32_t row, uint32_t column) {
    const uint32_t *start = &table->starts[(size_t)row * table->column_count + column];
    return (Slice){table->text + start[0], start[1] - start[0]};
}
