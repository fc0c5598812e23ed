// Names with values, in order and with repeats: headers, a query, a form.
#pragma once

#include "base/buffer.h"

typedef struct {
    Slice name, value;
} Field;

typedef struct {
    const Field *items;
    size_t count;
} Fields;

typedef enum { FIELDS_BY_BYTES, FIELDS_WITHOUT_CASE } FieldOrder;

// The first value of a header, matched without case. `data` is NULL if there is none.
Slice fields_find(Fields fields, Slice name);
// The same names and values, byte for byte and in the same order.
bool fields_equal(Fields a, Fields b);

// A copy that borrows nothing.
Fields fields_copy(Fields fields, Arena *arena);
// In order of name, and repeats in the order they had. It borrows the text.
Fields fields_sorted(Fields fields, FieldOrder order, Arena *arena);
// Headers as they are read and printed: lower-cased, sorted, and repeats joined by ", ".
Fields fields_merged(Fields headers, Arena *arena);

// application/json, or a type that ends in +json.
bool fields_declare_json(Fields headers);
