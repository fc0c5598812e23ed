#include "kinds/sql/rows.h"

#include "base/encoding.h"
#include "base/text.h"
#include "value/json.h"
#include "value/number.h"

#include <inttypes.h>

// JSON has no times or bytes, so the part's fields name the columns that hold them.
#define TIME_COLUMN SLICE("time-column")
#define BYTES_COLUMN SLICE("bytes-column")
#define ROWS_AFFECTED SLICE("rows-affected")

void rows_fail(SqlResult *result, const char *format, ...) {
    if (rows_failed(result))
        return;
    va_list arguments;
    va_start(arguments, format);
    result->error = slice_trim(arena_vformat(&result->arena, format, arguments));
    va_end(arguments);
}

void rows_begin(SqlResult *result, size_t column_count) {
    if (result->columns)
        rows_fail(result, "the query gives more than one set of rows; a step takes one");
    result->columns = ARENA_ARRAY(&result->arena, SqlColumn, column_count);
    result->column_count = column_count;
}

void rows_name_column(SqlResult *result, size_t index, Slice name) {
    for (size_t i = 0; i < index; i++)
        if (slice_equal(result->columns[i].name, name))
            rows_fail(result, "columns %zu and %zu are both named \"%.*s\"; rename one with AS",
                      i + 1, index + 1, SLICE_ARG(name));
    result->columns[index].name = arena_copy(&result->arena, name);
}

static bool write_number(Buffer *out, Slice text) {
    // MySQL's ZEROFILL.
    while (slice_at(text, 0) == '0' && ascii_is_digit(slice_at(text, 1)))
        text = slice_skip(text, 1);
    if (!text.len || number_scan(text) != text.len)
        return false;
    buffer_append(out, text);
    return true;
}

static bool write_boolean(Buffer *out, Slice text) {
    if (!slice_is_among(text, "t f 1 0"))
        return write_number(out, text);
    json_write(out, value_boolean(slice_is_among(text, "t 1")));
    return true;
}

// Databases part the date from the time with a space, and leave out the zone or its minutes.
static bool write_time(Buffer *out, Slice text) {
    enum { DATE_SIZE = 10, LONGEST = 40 };
    static const char *const endings[] = {"", "Z", ":00"};
    if (text.len > LONGEST || !ascii_is_one_of(slice_at(text, DATE_SIZE), " T"))
        return false;
    char whole[LONGEST + sizeof ":00"];
    memcpy(whole, text.data, text.len);
    whole[DATE_SIZE] = 'T';
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        const Slice ending = slice_of(endings[i]);
        memcpy(whole + text.len, ending.data, ending.len);
        Instant instant;
        if (instant_parse((Slice){whole, text.len + ending.len}, &instant)) {
            json_write(out, value_time(instant));
            return true;
        }
    }
    return false;
}

static void write_json(SqlResult *result, const SqlColumn *column, Slice text) {
    Arena scratch = {0};
    Value value;
    Error error;
    if (json_parse(text, &scratch, &value, &error))
        json_write(&result->json, value);
    else
        rows_fail(result, "the JSON in column \"%.*s\" cannot be read: %.*s; cast it to text",
                  SLICE_ARG(column->name), SLICE_ARG(error.message));
    arena_free(&scratch);
}

static void write_cell(SqlResult *result, SqlColumn *column, CellType type, Slice text) {
    Buffer *out = &result->json;
    if (type == CELL_JSON) {
        write_json(result, column, text);
    } else if (type == CELL_BYTES) {
        json_write(out, value_of_text(VALUE_BYTES, text));
    } else if (!(type == CELL_NUMBER && write_number(out, text)) &&
               !(type == CELL_BOOLEAN && write_boolean(out, text)) &&
               !(type == CELL_TIME && write_time(out, text))) {
        type = CELL_TEXT;
        json_write_string(out, text);
        if (!text_is_utf8(text))
            rows_fail(result, "the text in column \"%.*s\" is not UTF-8; cast it to bytes",
                      SLICE_ARG(column->name));
    }
    column->types |= 1U << type;
    if (column->types & 1U << CELL_BYTES &&
        column->types & (1U << CELL_TEXT | 1U << CELL_TIME | 1U << CELL_JSON))
        rows_fail(result, "column \"%.*s\" holds both bytes and text; cast it to one of them",
                  SLICE_ARG(column->name));
}

void rows_add_cell(SqlResult *result, CellType type, Slice text) {
    if (rows_failed(result))
        return;
    Buffer *out = &result->json;
    const size_t index = result->cell_count % result->column_count;
    out->ceiling = result->limit;
    buffer_append_text(out, index ? "," : result->cell_count ? "},\n {" : "[{");
    result->cell_count++;
    json_write_string(out, result->columns[index].name);
    buffer_append_byte(out, ':');
    if (text.data)
        write_cell(result, &result->columns[index], type, text);
    else
        buffer_append(out, SLICE("null"));
    if (out->overflowed || out->len + SLICE("}]").len > result->limit)
        rows_fail(result, "the rows are over the limit of %zu MiB; select fewer, or raise maxBody",
                  result->limit >> 20);
}

static Fields describe(const SqlResult *result, Arena *arena) {
    Field *fields = ARENA_ARRAY(arena, Field, result->column_count + 2);
    size_t count = 0;
    if (result->column_count)
        fields[count++] = (Field){SLICE("content-type"), SLICE("application/json")};
    if (result->affected || !result->column_count)
        fields[count++] = (Field){ROWS_AFFECTED, number_of_int64((int64_t)result->affected, arena)};
    for (size_t i = 0; i < result->column_count; i++) {
        const SqlColumn *column = &result->columns[i];
        if (column->types & (1U << CELL_TIME | 1U << CELL_BYTES))
            fields[count++] = (Field){column->types & 1U << CELL_TIME ? TIME_COLUMN : BYTES_COLUMN,
                                      arena_copy(arena, column->name)};
    }
    return (Fields){fields, count};
}

void rows_finish(SqlResult *result, Transcript *transcript) {
    Arena *arena = &transcript->arena;
    const bool has_rows = result->column_count > 0;
    const uint64_t count = has_rows ? result->cell_count / result->column_count : result->affected;
    transcript->outcome =
        (CallOutcome){.came = true,
                      .reason = arena_format(arena, "%" PRIu64 " row%s%s", count,
                                             count == 1 ? "" : "s", has_rows ? "" : " affected")};
    Part *part = transcript_add_part(transcript, DIRECTION_RECEIVED);
    part->at = transcript->timing.phases[PHASE_TOTAL];
    part->fields = describe(result, arena);
    if (!has_rows)
        return;
    buffer_append_text(&result->json, count ? "}]" : "[]");
    part->label = SLICE("rows");
    part->has_body = true;
    part->wire_size = result->json.len;
    part->body = result->json.len > TRANSCRIPT_SMALL_BODY
                     ? body_adopt(&result->json)
                     : body_copy(buffer_slice(&result->json), arena);
}

void rows_free(SqlResult *result) {
    buffer_free(&result->json);
    arena_free(&result->arena);
    *result = (SqlResult){0};
}

// Reading them back.

enum { ROWS, AFFECTED };

static const FieldDef answer_fields[] = {
    [ROWS] = {"rows", FIELD_IS_CONTENT | FIELD_IS_JSON},
    [AFFECTED] = {"rowsAffected", FIELD_IS_CONTENT},
};

static Value restore_cell(Value cell, bool is_time, Arena *arena) {
    Instant instant;
    if (cell.kind != VALUE_STRING)
        return cell;
    if (is_time)
        return instant_is_date_time(value_text(cell)) && instant_parse(value_text(cell), &instant)
                   ? value_time(instant)
                   : cell;
    Buffer bytes = {0};
    const bool is_read = encoding_read_base64(&bytes, value_text(cell));
    const Slice read = buffer_finish(&bytes, arena);
    return is_read ? value_of_text(VALUE_BYTES, read) : cell;
}

static Value rows_value(const Part *part, Arena *arena) {
    Value rows = value_list(NULL, 0);
    if (fields_declare_json(part->fields) &&
        !json_parse(part->body.bytes, arena, &rows, &(Error){0}))
        return (Value){0};
    for (size_t k = 0; k < part->fields.count; k++) {
        const Field *field = &part->fields.items[k];
        const bool is_time = slice_equal(field->name, TIME_COLUMN);
        if (!is_time && !slice_equal(field->name, BYTES_COLUMN))
            continue;
        for (size_t i = 0; i < value_child_count(rows); i++) {
            const Value row = value_child(rows, i);
            // The tree was built just now, and is no one else's yet.
            Member *cell =
                row.kind == VALUE_OBJECT ? (Member *)object_find(row, field->value) : NULL;
            if (cell)
                cell->value = restore_cell(cell->value, is_time, arena);
        }
    }
    return rows;
}

static Value field_value(const Answer *answer, size_t index, Arena *arena) {
    const Part *part = transcript_response(answer->transcript);
    if (index == ROWS)
        return answer->body.kind == VALUE_ABSENT ? rows_value(part, arena) : answer->body;
    const Slice affected = fields_find(part->fields, ROWS_AFFECTED);
    return value_of_text(VALUE_NUMBER, affected.data ? affected : SLICE("0"));
}

static Fields content_fields(const Part *part) {
    return part->fields;
}

static void parse(Transcript *transcript, size_t number __attribute__((unused)), Arena *arena,
                  Value *tree) {
    if (tree && transcript->failure.kind == FAILURE_NONE)
        *tree = rows_value(transcript_response(transcript), arena);
}

AnswerType sql_answers = {
    .fields = answer_fields,
    .field_count = COUNT_OF(answer_fields),
    .field = field_value,
    .content_fields = content_fields,
    .parse = parse,
};
