#include "plan/rows/row_set.h"

typedef struct {
    Lazy lazy;
    const CsvTable *table;
    uint32_t row;
} TableRow;

typedef struct {
    const RowHole *next, *end;
    Evaluation evaluation;
    Error error;
} Filling;

static Value find_cell(const Lazy *lazy, Slice name, Arena *arena __attribute__((unused))) {
    const TableRow *row = (const TableRow *)lazy;
    const TableSlot *column = table_find(row->table->columns, name);
    return column ? value_string(csv_table_cell(row->table, row->row, (uint32_t)column->index))
                  : (Value){0};
}

static Value list_columns(const Lazy *lazy, Arena *arena) {
    const CsvTable *table = ((const TableRow *)lazy)->table;
    Value *names = ARENA_ARRAY(arena, Value, table->column_count);
    for (uint32_t column = 0; column < table->column_count; column++)
        names[column] = value_string(table->names[column]);
    return value_list(names, table->column_count);
}

Value row_set_written(const RowSet *set, uint32_t row, Arena *arena) {
    static const LazyType type = {.field = find_cell, .keys = list_columns};
    if (!set->table)
        return set->rows[row].value;
    TableRow *view = ARENA_NEW(arena, TableRow);
    *view = (TableRow){{&type}, set->table, row};
    return value_lazy(&view->lazy);
}

static Value fill(Filling *filling, const Value *slot);

static Value fill_list(Filling *filling, Value list) {
    Value *items = ARENA_ARRAY(filling->evaluation.arena, Value, list.len);
    for (size_t i = 0; i < list.len; i++)
        items[i] = fill(filling, &list.items[i]);
    return value_list(items, list.len);
}

static Value fill_object(Filling *filling, Value object) {
    Member *members = ARENA_ARRAY(filling->evaluation.arena, Member, object.len);
    for (size_t i = 0; i < object.len; i++)
        members[i] = (Member){object.members[i].key, fill(filling, &object.members[i].value)};
    return value_object(filling->evaluation.arena, members, object.len);
}

static Value fill(Filling *filling, const Value *slot) {
    Value value = *slot;
    if (filling->next == filling->end || filling->error.message.len)
        return value;
    if (slot == filling->next->slot)
        template_value(filling->next++->template, &filling->evaluation, &value, &filling->error);
    else if (value.kind == VALUE_LIST)
        return fill_list(filling, value);
    else if (value.kind == VALUE_OBJECT)
        return fill_object(filling, value);
    return value;
}

bool row_render(const Row *row, const Evaluation *evaluation, Value *value, Error *error) {
    Filling filling = {row->holes, row->holes + row->hole_count, .evaluation = *evaluation};
    *value = fill(&filling, &row->value);
    *error = filling.error;
    return error->message.len == 0;
}

Value row_set_value(const RowSet *set, uint32_t row, const Scope *scope, Arena *arena) {
    if (set->table || set->rows[row].hole_count == 0)
        return row_set_written(set, row, arena);
    Buffer seed = {0};
    buffer_append(&seed, set->seed);
    buffer_append_unsigned(&seed, row);
    Draws draws = {.seed = buffer_finish(&seed, arena)};
    const Evaluation evaluation = {
        .scope = scope, .arena = arena, .now = set->now, .draws = &draws};
    Value value;
    Error error;
    if (row_render(&set->rows[row], &evaluation, &value, &error))
        return value;
    return (Value){
        .text =
            arena_format(arena, "the row cannot be rendered: %.*s", SLICE_ARG(error.message)).data};
}
