#include "value/csv_table.h"

#include "value/csv_header.h"
#include "value/yaml_node.h"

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

static void free_index(void *columns) {
    table_free(columns);
}

static const Table *index_columns(const CsvTable *table, Arena *arena) {
    Table *columns = ARENA_NEW(arena, Table);
    for (uint32_t i = 0; i < table->column_count; i++)
        table_find_or_add(columns, table->names[i])->index = i;
    arena_on_release(arena, free_index, columns);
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
