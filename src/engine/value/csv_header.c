#include "value/csv_header.h"

#include <unicase.h>

enum { MAX_ROWS_TRIED = 20, MAX_BYTES_TRIED = 1 << 20, MAX_SEPARATORS = 3, MAX_FOLDED_SIZE = 1024 };

// A row near the top, as one separator splits it.
typedef struct {
    CsvPlace place;
    size_t width;  // up to its last cell with text
    size_t cells;  // all of them, or 1 for a first cell that a spreadsheet has padded
    size_t wanted; // how many of its cells name a wanted column
} TopRow;

typedef struct {
    char separator;
    TopRow rows[MAX_ROWS_TRIED];
    size_t count;
} Top;

static TopRow measure(const CsvRecords *records, const Table *wanted) {
    TopRow row = {.place = records->start};
    Table seen = {0};
    for (size_t i = 0; i < records->ends.count; i++) {
        Slice cell = slice_trim(csv_records_cell(records, i));
        if (cell.len == 0)
            continue;
        row.width = i + 1;
        Slice name = csv_header_fold(cell, &seen.arena);
        if (table_find(wanted, name))
            table_find_or_add(&seen, name);
    }
    row.cells = row.width > 1 ? records->ends.count : row.width;
    row.wanted = seen.count;
    table_free(&seen);
    return row;
}

static Top read_top(CsvPlace start, char separator, const Table *wanted) {
    Top top = {.separator = separator};
    CsvRecords records;
    csv_records_open(&records, start, separator, true);
    while (top.count < MAX_ROWS_TRIED && !records.fault &&
           start.rest.len - records.next.rest.len <= MAX_BYTES_TRIED) {
        // A row of too many cells may be the header, and reading it then names the limit.
        if (!csv_records_next(&records) &&
            !(records.fault && records.ends.count == CSV_RECORDS_MAX_CELLS))
            break;
        top.rows[top.count++] = measure(&records, wanted);
    }
    csv_records_close(&records);
    return top;
}

// Where another separator makes a table of it and a line above, it may be a row of that table.
static bool has_only_titles_above(const TopRow *row, const Top *own, const Top *tops,
                                  size_t count) {
    uint32_t line = row->place.lines_before;
    for (const Top *top = tops; top < tops + count; top++) {
        size_t width = 0, most_above = 0;
        for (const TopRow *other = top->rows; other < top->rows + top->count; other++) {
            if (other->place.lines_before == line)
                width = other->width;
            else if (other->place.lines_before < line && other->cells > most_above)
                most_above = other->cells;
        }
        if ((top == own || width > 1) && most_above >= width)
            return false;
    }
    return true;
}

// Where no column is wanted, a row of data could have more cells than the header.
static bool is_better(TopRow next, TopRow best) {
    if (next.wanted != best.wanted)
        return next.wanted > best.wanted;
    uint32_t line = next.place.lines_before, best_line = best.place.lines_before;
    if (next.wanted || line == best_line || next.width < 2 || best.width < 2)
        return next.width > best.width;
    return line < best_line;
}

static CsvHeader choose(CsvPlace start, const Top *tops, size_t count) {
    TopRow best = {.place = start}, likeliest = best;
    char separator = tops->separator;
    for (const Top *top = tops; top < tops + count; top++) {
        for (const TopRow *row = top->rows; row < top->rows + top->count; row++) {
            likeliest = row->wanted > likeliest.wanted ? *row : likeliest;
            if (is_better(*row, best) && has_only_titles_above(row, top, tops, count)) {
                best = *row;
                separator = top->separator;
            }
        }
    }
    uint32_t lookalike = likeliest.wanted > best.wanted ? likeliest.place.lines_before + 1 : 0;
    return (CsvHeader){best.place, separator, .lookalike_line = lookalike};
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
    CsvPlace start = {text, 0};
    Slice separators = take_named_separator(&start);
    separators = separators.len ? separators : SLICE(",;\t");
    Table wanted = {0};
    for (size_t i = 0; i < options->wanted_count; i++)
        table_find_or_add(&wanted, csv_header_fold(options->wanted[i], &wanted.arena));
    Top tops[MAX_SEPARATORS] = {0};
    for (size_t i = 0; i < separators.len; i++)
        tops[i] = read_top(start, separators.data[i], &wanted);
    table_free(&wanted);
    CsvHeader header = choose(start, tops, separators.len);
    header.is_spaced = is_spaced(header);
    return header;
}

Slice csv_header_fold(Slice name, Arena *arena) {
    if (name.len == 0 || name.len > MAX_FOLDED_SIZE)
        return arena_copy(arena, name);
    size_t len = 0;
    uint8_t *bytes =
        u8_casefold((const uint8_t *)name.data, name.len, NULL, UNINORM_NFD, NULL, &len);
    if (!bytes)
        memory_exhausted();
    Slice folded = arena_copy(arena, (Slice){(const char *)bytes, len});
    free(bytes);
    return folded;
}
