// The rows of a task that has `each`.
#pragma once

#include "expr/template.h"
#include "value/csv.h"

// A string of a row that holds a template.
typedef struct {
    const Value *slot;
    const Template *template;
} RowHole;

typedef struct {
    Value value;
    const RowHole *holes; // in the order written
    uint32_t hole_count;
    uint64_t fingerprint;
} Row;

typedef struct {
    Slice name; // of the task
    Slice path; // of the file that has the rows, as shown
    uint32_t count;
    const uint32_t *lines;
    const CsvTable *table; // or else:
    const Row *rows;
    // With these, now() and uuid() give a row the same values whenever it is read.
    Nanos now;
    Slice seed;
} RowSet;

// Renders its templates, in the order written.
bool row_render(const Row *row, const Evaluation *evaluation, Value *value, Error *error);

// With an empty string for each template. It may live in the arena.
Value row_set_written(const RowSet *set, uint32_t row, Arena *arena);
// As Scope's `lookup`, with its templates rendered in the scope.
Value row_set_value(const RowSet *set, uint32_t row, const Scope *scope, Arena *arena);
