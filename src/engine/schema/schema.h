// JSON Schema, compiled at load. A compiled schema is immutable, so any thread may use it.
#pragma once

#include "base/error.h"
#include "value/path.h"

typedef struct Schema Schema;
// Reads and compiles each file once. It and its schemas live as long as the arena.
typedef struct SchemaLibrary SchemaLibrary;

SchemaLibrary *schema_library_new(Arena *arena);

// `reference` is a path seen from `directory`, with an optional `#/json/pointer`. NULL on a fault,
// which names the file and line where it lies inside a schema.
const Schema *schema_load(SchemaLibrary *library, Slice directory, Slice reference, Error *error);

// Whether it allows that kind of value and has something to say of it: it names the type, has a
// rule for it, or lists its values. By the standard, `required` alone lets any string
// pass.
bool schema_describes(const Schema *schema, ValueKind kind);

typedef enum {
    SCHEMA_VALID,
    SCHEMA_INVALID,
    SCHEMA_GAVE_UP, // on a limit: a runaway pattern, or references that never end
} SchemaResult;

typedef struct {
    const Path *path;    // in the instance
    const char *keyword; // "required"
    Slice message;       // `lacks the key "id"`; it quotes no value of the instance
    Value found;         // the offending value, where showing it helps; else absent
} Violation;

enum { SCHEMA_MAX_VIOLATIONS = 20 };

typedef struct {
    Violation items[SCHEMA_MAX_VIOLATIONS];
    size_t count; // in `items`
    size_t total;
} Violations;

// With `violations` NULL it stops at the first. On SCHEMA_GAVE_UP, the first violation says why.
SchemaResult schema_validate(const Schema *schema, Value instance, Arena *arena,
                             Violations *violations);

// The first member of whatever knows which violations do not count. The path of a key that is
// lacking ends in that key.
typedef struct Excuse {
    bool (*covers)(struct Excuse *excuse, const Path *path, const char *keyword);
} Excuse;

// The same, but for the violations that the excuse, if any, covers. It is asked about each.
SchemaResult schema_validate_except(const Schema *schema, Value instance, Excuse *excuse,
                                    Arena *arena, Violations *violations);
