#include "value/csv_header.h"

enum { MAX_ROWS_TRIED = 20, MAX_NAMES_TRIED = 32, MAX_BYTES_TRIED = 1 << 20, MAX_NAME_SIZE = 1024 };

typedef struct {
    CsvHeader header;
    size_t wanted, filled; // counts of cells
} Candidate;

static bool has_cell(const CsvRecords *records, Slice name) {
    for (size_t i = 0; i < records->ends.count; i++) {
        Slice cell = slice_trim(csv_records_cell(records, i));
        if (cell.len <= MAX_NAME_SIZE && csv_table_names_match(cell, name))
            return true;
    }
    return false;
}

static Candidate weigh(const CsvRecords *records, char separator, const CsvOptions *options) {
    Candidate candidate = {.header = {.place = records->start, .separator = separator}};
    for (size_t i = 0; i < options->wanted_count && i < MAX_NAMES_TRIED; i++)
        candidate.wanted += has_cell(records, options->wanted[i]);
    for (size_t i = 0; i < records->ends.count; i++)
        candidate.filled += csv_records_cell(records, i).len > 0;
    return candidate;
}

// Where no column is wanted, a row of data could have more cells than the header.
static bool is_better(Candidate next, Candidate best) {
    if (next.wanted != best.wanted)
        return next.wanted > best.wanted;
    uint32_t line = next.header.place.lines_before, best_line = best.header.place.lines_before;
    if (next.wanted || line == best_line || next.filled < 2 || best.filled < 2)
        return next.filled > best.filled;
    return line < best_line;
}

static void try_separator(CsvPlace top, char separator, const CsvOptions *options,
                          Candidate *best) {
    CsvRecords records;
    csv_records_open(&records, top, separator, true);
    for (int row = 0; row < MAX_ROWS_TRIED && !records.fault; row++) {
        // A row of too many cells may be the header, and reading it then names the limit.
        if (!csv_records_next(&records) &&
            !(records.fault && records.ends.count == CSV_RECORDS_MAX_CELLS))
            break;
        Candidate candidate = weigh(&records, separator, options);
        *best = is_better(candidate, *best) ? candidate : *best;
        if (top.rest.len - records.next.rest.len > MAX_BYTES_TRIED)
            break;
    }
    csv_records_close(&records);
}

// Empty, with the place as it was, where the first line names none. One byte of a longer character
// would split others.
static Slice take_named_separator(CsvPlace *place) {
    const Slice start = SLICE("sep=");
    CsvPlace next = *place;
    Slice line = csv_records_take_line(&next);
    line = slice_skip(line, slice_starts_with(line, SLICE("\"")));
    if (line.len <= start.len || !slice_starts_with_caseless(line, start) ||
        (unsigned char)line.data[start.len] > 127)
        return (Slice){0};
    *place = next;
    return slice_take(slice_skip(line, start.len), 1);
}

static bool is_spaced(CsvHeader header) {
    Slice line = csv_records_take_line(&header.place);
    slice_split(&line, header.separator);
    return slice_starts_with(line, SLICE(" "));
}

CsvHeader csv_header_find(Slice text, const CsvOptions *options) {
    CsvPlace top = {text, 0};
    Slice separators = take_named_separator(&top);
    separators = separators.len ? separators : SLICE(",;\t");
    Candidate best = {.header = {.place = top, .separator = separators.data[0]}};
    for (size_t i = 0; i < separators.len; i++)
        try_separator(top, separators.data[i], options, &best);
    best.header.is_spaced = is_spaced(best.header);
    return best.header;
}
