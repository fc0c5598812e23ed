#include "value/csv.h"

#include "base/buffer.h"
#include "base/vector.h"
#include "value/yaml_node.h"

#include <csv.h>
#include <unicase.h>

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

typedef struct {
    CsvPlace place;
    char separator;
    bool is_spaced;          // a space follows the separator, as people type it
    uint32_t lookalike_line; // as CsvTable's
} CsvHeader;

// CSV text, a record at a time.

static int is_space(unsigned char c) {
    return c == ' ';
}

static int is_nothing(unsigned char c __attribute__((unused))) {
    return false;
}

static void csv_records_open(CsvRecords *records, CsvPlace place, char separator, bool trims) {
    *records = (CsvRecords){.next = place};
    csv_init(&records->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_space_func(&records->parser, trims ? is_space : is_nothing);
    // The buffer grows by this much each time, and a cell may be as long as the text.
    csv_set_blk_size(&records->parser, place.rest.len / 16 + 128);
}

static void csv_records_close(CsvRecords *records) {
    csv_free(&records->parser);
    buffer_free(&records->text);
    VECTOR_FREE(&records->ends);
}

// Takes a line, and its LF, CRLF or CR, off the place.
static Slice csv_records_take_line(CsvPlace *place) {
    Slice rest = place->rest;
    size_t len = 0;
    while (len < rest.len && rest.data[len] != '\n' && rest.data[len] != '\r')
        len++;
    bool is_crlf = len + 1 < rest.len && rest.data[len] == '\r' && rest.data[len + 1] == '\n';
    *place = (CsvPlace){slice_skip(rest, len + 1 + is_crlf), place->lines_before + 1};
    return slice_take(rest, len);
}

static void end_cell(void *bytes, size_t len, void *context) {
    CsvRecords *records = context;
    if (records->ends.count == CSV_RECORDS_MAX_CELLS) {
        records->fault = "this row is over the limit of 16,384 cells";
        return;
    }
    buffer_append(&records->text, (Slice){bytes, len});
    VECTOR_PUSH(&records->ends, (uint32_t)records->text.len);
}

static void end_record(int terminator __attribute__((unused)), void *context) {
    ((CsvRecords *)context)->is_open = false;
}

// Returns what is left from a fault on.
static Slice parse(CsvRecords *records, Slice bytes) {
    return slice_skip(
        bytes, csv_parse(&records->parser, bytes.data, bytes.len, end_cell, end_record, records));
}

// There a quote is text, as in 27" monitor. After nothing but spaces it may be meant to open a
// cell.
static bool is_within_plain_text(const struct csv_parser *parser) {
    return parser->status == CSV_EPARSE && !parser->quoted &&
           slice_trim((Slice){(const char *)parser->entry_buf, parser->entry_pos}).len;
}

static bool feed(CsvRecords *records, Slice bytes) {
    bytes = parse(records, bytes);
    while (bytes.len && is_within_plain_text(&records->parser)) {
        csv_set_opts(&records->parser, CSV_REPALL_NL);
        parse(records, slice_take(bytes, 1));
        csv_set_opts(&records->parser, CSV_STRICT | CSV_REPALL_NL);
        bytes = parse(records, slice_skip(bytes, 1));
    }
    if (!bytes.len)
        return !records->fault;
    if (csv_error(&records->parser) != CSV_EPARSE)
        memory_exhausted();
    records->fault = "this row has a stray quote; put a cell that holds quotes in quotes, with "
                     "nothing around them, and double each one inside";
    return false;
}

// In pieces, because the parser does not stop at a cell too many.
static bool feed_line(CsvRecords *records, Slice line) {
    for (; line.len; line = slice_skip(line, CSV_RECORDS_MAX_CELLS)) {
        if (!feed(records, slice_take(line, CSV_RECORDS_MAX_CELLS)))
            return false;
    }
    return feed(records, SLICE("\n"));
}

static bool read_record(CsvRecords *records) {
    records->start = records->next;
    records->is_open = true;
    records->ends.count = 0;
    buffer_clear(&records->text);
    while (records->is_open && records->next.rest.len) {
        if (!feed_line(records, csv_records_take_line(&records->next)))
            return false;
    }
    if (records->is_open)
        records->fault = "a quote in this row is never closed";
    return !records->is_open;
}

// Passes over records whose cells are all blank. Any line end inside a cell becomes LF.
static bool csv_records_next(CsvRecords *records) {
    while (records->next.rest.len && read_record(records)) {
        if (slice_trim(buffer_slice(&records->text)).len)
            return true;
    }
    return false;
}

static Slice csv_records_cell(const CsvRecords *records, size_t index) {
    uint32_t start = index ? records->ends.items[index - 1] : 0;
    return slice_skip(slice_take(buffer_slice(&records->text), records->ends.items[index]), start);
}

// Where the header of a CSV text is, and how its cells are separated.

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

// The same for two names that differ in letter case at most.
static Slice csv_header_fold(Slice name, Arena *arena) {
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

// It has more cells than every row above it. Of such rows near the top it is the one with the most
// wanted columns, or else the first with several cells. A first line such as `sep=;` settles the
// separator.
static CsvHeader csv_header_find(Slice text, const CsvOptions *options) {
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

// CSV as spreadsheets save it: named columns, and rows of text.

typedef struct {
    CsvRecords records;
    CsvTable *table;
    Arena *arena;
    Error *error;
    size_t header_cells;
    VECTOR(uint32_t) named; // the places of the header's cells that are not blank
    VECTOR(uint32_t) starts, lines;
    Buffer text;
} Reader;

static uint32_t line_of(const Reader *reader) {
    return reader->records.start.lines_before + 1;
}

static bool read_header(Reader *reader) {
    CsvTable *table = reader->table;
    reader->header_cells = reader->records.ends.count;
    table->header_line = line_of(reader);
    table->names = ARENA_ARRAY(reader->arena, Slice, reader->header_cells);
    Table seen = {0};
    bool is_sound = true;
    for (uint32_t i = 0; is_sound && i < reader->header_cells; i++) {
        Slice name = arena_copy(reader->arena, slice_trim(csv_records_cell(&reader->records, i)));
        if (name.len == 0)
            continue;
        is_sound = (!table_find(&seen, name) && table_add(&seen, name)) ||
                   error_set(reader->error, reader->arena,
                             "the header has the column \"%.*s\" twice", SLICE_ARG(name));
        table->names[table->column_count++] = name;
        VECTOR_PUSH(&reader->named, i);
    }
    table_free(&seen);
    return is_sound;
}

// A spreadsheet may fill up the header and its rows with empty cells. Below a header that has a
// lookalike, the fault to report is the wanted column that it lacks.
static bool check_width(const Reader *reader) {
    size_t needed = reader->named.items[reader->named.count - 1] + 1;
    size_t cells = reader->records.ends.count;
    while (cells > needed && cells <= reader->header_cells &&
           (reader->table->lookalike_line ||
            slice_trim(csv_records_cell(&reader->records, cells - 1)).len == 0))
        cells--;
    if (cells > needed && cells <= reader->header_cells)
        return error_set(reader->error, reader->arena,
                         "this row has text in column %zu, which the header on line %u does not "
                         "name; name it, or put a cell that holds the separator in quotes",
                         cells, reader->table->header_line);
    return cells == needed ||
           error_set(reader->error, reader->arena,
                     "this row has %zu cell%s, but the header on line %u has %zu%s", cells,
                     cells == 1 ? "" : "s", reader->table->header_line, needed,
                     cells > needed ? "; put a cell that holds the separator in quotes"
                                    : "; add the missing cells, or delete the line");
}

static bool read_row(Reader *reader) {
    if (!check_width(reader))
        return false;
    for (size_t i = 0; i < reader->named.count; i++) {
        VECTOR_PUSH(&reader->starts, (uint32_t)reader->text.len);
        buffer_append(&reader->text, csv_records_cell(&reader->records, reader->named.items[i]));
    }
    VECTOR_PUSH(&reader->lines, line_of(reader));
    return reader->starts.count <= YAML_NODE_MAX_VALUES ||
           error_set(reader->error, reader->arena, "the file is over the limit of %d million cells",
                     YAML_NODE_MAX_VALUES / 1000000);
}

static bool read_records(Reader *reader, uint32_t max_rows) {
    while (reader->lines.count <= max_rows && csv_records_next(&reader->records)) {
        if (!(reader->named.count ? read_row(reader) : read_header(reader)))
            return false;
    }
    return !reader->records.fault ||
           error_set(reader->error, reader->arena, "%s", reader->records.fault);
}

static void respell_columns(CsvTable *table, const CsvOptions *options, Arena *arena) {
    Table wanted = {0}, folded = {0}; // the second has NULL for a name that several columns share
    for (size_t i = 0; i < options->wanted_count; i++)
        table_find_or_add(&wanted, options->wanted[i]);
    for (Slice *name = table->names; name && name < table->names + table->column_count; name++) {
        Slice key = csv_header_fold(*name, &folded.arena);
        bool is_free = !table_find(&folded, key) && !table_find(&wanted, *name);
        table_find_or_add(&folded, key)->pointer = is_free ? name : NULL;
    }
    for (size_t i = 0; i < options->wanted_count; i++) {
        TableSlot *match = table_find(&folded, csv_header_fold(options->wanted[i], &folded.arena));
        if (match && match->pointer) {
            *(Slice *)match->pointer = arena_copy(arena, options->wanted[i]);
            match->pointer = NULL;
        }
    }
    table_free(&wanted);
    table_free(&folded);
}

static const Table *index_columns(const CsvTable *table, Arena *arena) {
    Table *columns = ARENA_NEW(arena, Table);
    for (uint32_t i = 0; i < table->column_count; i++)
        table_find_or_add(columns, table->names[i])->index = i;
    table_free_with(columns, arena);
    return columns;
}

bool csv_table_read(Slice text, const CsvOptions *options, Arena *arena, CsvTable *table,
                    Error *error) {
    Reader reader = {.table = table, .arena = arena, .error = error};
    CsvHeader header = csv_header_find(text, options);
    *table = (CsvTable){.lookalike_line = header.lookalike_line};
    csv_records_open(&reader.records, header.place, header.separator, header.is_spaced);
    bool is_read = read_records(&reader, options->max_rows);
    if (!is_read)
        error->line = line_of(&reader);
    VECTOR_PUSH(&reader.starts, (uint32_t)reader.text.len);
    respell_columns(table, options, arena);
    table->columns = index_columns(table, arena);
    table->text = buffer_finish(&reader.text, arena).data;
    table->starts = reader.starts.items;
    table->lines = reader.lines.items;
    table->row_count = (uint32_t)reader.lines.count;
    arena_on_release(arena, free, reader.starts.items);
    arena_on_release(arena, free, reader.lines.items);
    VECTOR_FREE(&reader.named);
    csv_records_close(&reader.records);
    return is_read;
}
