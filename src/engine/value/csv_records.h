// CSV text, a record at a time.
#pragma once

#include "base/buffer.h"
#include "base/vector.h"

#include <csv.h>

enum { CSV_RECORDS_MAX_CELLS = 16384 };

// A place between two lines.
typedef struct {
    Slice rest;
    uint32_t lines_before;
} CsvPlace;

typedef struct {
    struct csv_parser parser;
    CsvPlace next;
    CsvPlace start;        // of the latest record, or of the fault
    const char *fault;     // why there is no further record; NULL at the end of the text
    Buffer text;           // the record's cells
    VECTOR(uint32_t) ends; // of each in that
    bool is_open;
} CsvRecords;

void csv_records_open(CsvRecords *records, CsvPlace place, char separator, bool trims);
// Passes over records whose cells are all blank. Any line end inside a cell becomes LF.
bool csv_records_next(CsvRecords *records);
Slice csv_records_cell(const CsvRecords *records, size_t index);
void csv_records_close(CsvRecords *records);

// Takes a line, and its LF, CRLF or CR, off the place.
Slice csv_records_take_line(CsvPlace *place);
