// Where the header of a CSV text is, and how its cells are separated.
#pragma once

#include "value/csv_records.h"
#include "value/csv_table.h"

typedef struct {
    CsvPlace place;
    char separator;
    bool is_spaced;          // a space follows the separator, as people type it
    uint32_t lookalike_line; // as CsvTable's
} CsvHeader;

// It has more cells than every row above it. Of such rows near the top it is the one with the most
// wanted columns, or else the first with several cells. A first line such as `sep=;` settles the
// separator.
CsvHeader csv_header_find(Slice text, const CsvOptions *options);

// The same for two names that differ in letter case at most.
Slice csv_header_fold(Slice name, Arena *arena);
