// A table's rows are in the order of their lines, and the kind of line end changes nothing.
#include "fuzz.h"

#include "base/text.h"
#include "value/csv.h"

static void require_same(const CsvTable *a, const CsvTable *b) {
    FUZZ_REQUIRE(a->column_count == b->column_count && a->row_count == b->row_count);
    FUZZ_REQUIRE(a->header_line == b->header_line);
    for (uint32_t column = 0; column < a->column_count; column++)
        FUZZ_REQUIRE(a->names[column].len && slice_equal(a->names[column], b->names[column]));
    for (uint32_t row = 0; row < a->row_count; row++) {
        FUZZ_REQUIRE(a->lines[row] == b->lines[row]);
        FUZZ_REQUIRE(a->lines[row] > (row ? a->lines[row - 1] : a->header_line));
        for (uint32_t column = 0; column < a->column_count; column++) {
            Slice cell = csv_table_cell(a, row, column);
            FUZZ_REQUIRE(text_is_utf8(cell) && slice_equal(cell, csv_table_cell(b, row, column)));
        }
    }
}

void fuzz_one(Slice input, Arena *arena) {
    if (!text_is_utf8(input))
        return;
    const Slice wanted[] = {SLICE("sku"), SLICE("é")};
    const CsvOptions options = {wanted, input.len % (COUNT_OF(wanted) + 1), .max_rows = 20};
    CsvTable table, crlf;
    Error error = {0}, crlf_error = {0};
    bool is_read = csv_table_read(input, &options, arena, &table, &error);
    FUZZ_REQUIRE(csv_table_read(fuzz_with_crlf(input, arena), &options, arena, &crlf,
                                &crlf_error) == is_read);
    if (is_read) {
        require_same(&table, &crlf);
    } else {
        fuzz_require_message(error.message);
        FUZZ_REQUIRE(slice_equal(error.message, crlf_error.message));
        FUZZ_REQUIRE(error.line == crlf_error.line);
    }
}
