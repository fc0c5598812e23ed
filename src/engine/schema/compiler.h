// Compiles a schema and all that it leads to, from a queue, so a long chain of references costs
// no stack.
#pragma once

#include "base/vector.h"
#include "schema/compiled.h"

// Fails where what an assertion names has data or definitions, and no rule: any value
// would match.
bool compiler_check_target(const Schema *schema, Arena *arena, Error *error);

typedef struct {
    Resources *resources;
    Arena *arena;
    Error *error;
    VECTOR(Schema *) queue;
    Schema *schema;      // the one being compiled
    const char *keyword; // the one being read
} Compiler;

// After a fault, nothing that this call touched counts as compiled.
bool compiler_run(Resources *resources, Schema *root, Error *error);

// Has a schema that the current keyword leads to compiled in its turn.
const Schema *compiler_enqueue(Compiler *compiler, Schema *schema);
// Sets the error, at the line of `part`, and returns false.
__attribute__((format(printf, 3, 4))) bool compiler_fail(Compiler *compiler, const Value *part,
                                                         const char *format, ...);
