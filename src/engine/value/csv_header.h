// Where the header of a CSV text is, and how its cells are separated.
#pragma once

#include "value/csv_records.h"
#include "value/csv_table.h"

typedef struct {
    CsvPlace place;
    char separator;
    bool is_spaced; // a space follows the separator, as people type it
} CsvHeader;

// It is the row near the top that has the most wanted columns, or else the first with several
// cells. A first line such as `sep=;` settles the separator.
CsvHeader csv_header_find(Slice text, const CsvOptions *options);
