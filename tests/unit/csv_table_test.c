#include "testing.h"

#include "base/buffer.h"
#include "value/csv.h"

#include <stdlib.h>

enum { ROUNDS = 3000, MAX_COLUMNS = 4, MAX_ROWS = 5 };

static const Slice names[MAX_COLUMNS] = {{"id", 2}, {"name", 4}, {"qty", 3}, {"note", 4}};
static const char *const pieces[] = {"x", "7", "é", " ", ",", ";", "\t", "\"", "\n"};

typedef struct {
    Slice cells[MAX_ROWS][MAX_COLUMNS];
    uint32_t lines[MAX_ROWS];
    uint32_t row_count, column_count;
} Sample;

typedef struct {
    Buffer text;
    char separator;
    const char *line_end;
    uint32_t line;
} Writer;

static uint32_t draw(unsigned *seed, size_t count) {
    return (uint32_t)rand_r(seed) % (uint32_t)count;
}

static Slice draw_text(unsigned *seed, const char *start, uint32_t max_pieces, Arena *arena) {
    Buffer text = {0};
    buffer_append_text(&text, start);
    for (uint32_t count = draw(seed, max_pieces); count > 0; count--)
        buffer_append_text(&text, pieces[draw(seed, COUNT_OF(pieces))]);
    return buffer_finish(&text, arena);
}

static void end_line(Writer *writer) {
    buffer_append_text(&writer->text, writer->line_end);
    writer->line++;
}

static void write_cell(Writer *writer, Slice cell) {
    bool quotes = strpbrk(cell.data, "\"\n") || strchr(cell.data, writer->separator);
    buffer_append_repeated(&writer->text, '"', quotes);
    for (size_t i = 0; i < cell.len; i++) {
        if (cell.data[i] == '\n')
            end_line(writer);
        else
            buffer_append_repeated(&writer->text, cell.data[i], cell.data[i] == '"' ? 2 : 1);
    }
    buffer_append_repeated(&writer->text, '"', quotes);
}

static void write_row(Writer *writer, const Slice *cells, uint32_t count) {
    for (uint32_t column = 0; column < count; column++) {
        buffer_append_repeated(&writer->text, writer->separator, column > 0);
        write_cell(writer, cells[column]);
    }
    end_line(writer);
}

static Slice draw_sample(unsigned *seed, Sample *sample, Arena *arena) {
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    Writer writer = {.separator = ",;\t"[draw(seed, 3)], .line = 1};
    writer.line_end = line_ends[draw(seed, COUNT_OF(line_ends))];
    sample->row_count = 1 + draw(seed, MAX_ROWS);
    sample->column_count = 2 + draw(seed, MAX_COLUMNS - 1);
    if (draw(seed, 2))
        write_row(&writer, &SLICE("Orders, as of May"), 1);
    write_row(&writer, names, sample->column_count);
    for (uint32_t row = 0; row < sample->row_count; row++) {
        if (draw(seed, 4) == 0)
            end_line(&writer);
        sample->lines[row] = writer.line;
        for (uint32_t column = 0; column < sample->column_count; column++)
            sample->cells[row][column] = draw_text(seed, column ? "" : "r", 5, arena);
        write_row(&writer, sample->cells[row], sample->column_count);
    }
    return buffer_finish(&writer.text, arena);
}

static void a_table_reads_back_as_it_was_written(void **state) {
    (void)state;
    for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
        Arena arena = {0};
        Sample sample;
        Slice text = draw_sample(&seed, &sample, &arena);
        const CsvOptions options = {names, 1 + draw(&seed, 2), MAX_ROWS};
        CsvTable table;
        assert_true(csv_table_read(text, &options, &arena, &table, &(Error){0}));
        assert_int_equal(table.row_count, sample.row_count);
        assert_int_equal(table.column_count, sample.column_count);
        assert_memory_equal(table.lines, sample.lines, sample.row_count * sizeof *table.lines);
        for (uint32_t row = 0; row < sample.row_count; row++)
            for (uint32_t column = 0; column < sample.column_count; column++)
                assert_true(
                    slice_equal(csv_table_cell(&table, row, column), sample.cells[row][column]));
        arena_free(&arena);
    }
}

static void any_text_gives_a_table_or_an_error_with_a_line(void **state) {
    (void)state;
    for (unsigned round = 0, seed = 2; round < ROUNDS; round++) {
        Arena arena = {0};
        const CsvOptions options = {.max_rows = UINT32_MAX};
        CsvTable table;
        Error error = {0};
        if (csv_table_read(draw_text(&seed, "", 30, &arena), &options, &arena, &table, &error))
            assert_true(table.row_count == 0 || table.lines[0] > table.header_line);
        else
            assert_true(error.line > 0 && error.message.len > 0);
        arena_free(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_reads_back_as_it_was_written),
        cmocka_unit_test(any_text_gives_a_table_or_an_error_with_a_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
