#include "value/csv_records.h"

static int is_space(unsigned char c) {
    return c == ' ';
}

static int is_nothing(unsigned char c __attribute__((unused))) {
    return false;
}

void csv_records_open(CsvRecords *records, CsvPlace place, char separator, bool trims) {
    *records = (CsvRecords){.next = place};
    csv_init(&records->parser, CSV_STRICT | CSV_REPALL_NL);
    csv_set_delim(&records->parser, (unsigned char)separator);
    csv_set_space_func(&records->parser, trims ? is_space : is_nothing);
    // The buffer grows by this much each time, and a cell may be as long as the text.
    csv_set_blk_size(&records->parser, place.rest.len / 16 + 128);
}

void csv_records_close(CsvRecords *records) {
    csv_free(&records->parser);
    buffer_free(&records->text);
    VECTOR_FREE(&records->ends);
}

Slice csv_records_take_line(CsvPlace *place) {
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

static bool feed(CsvRecords *records, Slice bytes) {
    if (csv_parse(&records->parser, bytes.data, bytes.len, end_cell, end_record, records) ==
        bytes.len)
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

bool csv_records_next(CsvRecords *records) {
    while (records->next.rest.len && read_record(records)) {
        if (slice_trim(buffer_slice(&records->text)).len)
            return true;
    }
    return false;
}

Slice csv_records_cell(const CsvRecords *records, size_t index) {
    uint32_t start = index ? records->ends.items[index - 1] : 0;
    return slice_skip(slice_take(buffer_slice(&records->text), records->ends.items[index]), start);
}
