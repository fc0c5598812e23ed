// The env names and results of a load, and which of them each expression reads.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "plan/plan.h"

typedef enum {
    VARIABLE_ENV,
    VARIABLE_RESULT,
    VARIABLE_COLUMN, // one with no name stands for the whole row
    VARIABLE_LOCAL,  // a result of one call of a flow, or of an undo
    VARIABLE_PARAMETER,
} VariableKind;

typedef enum {
    MARK_READ = 1 << 0,       // a task reads it, itself or through others
    MARK_CREDENTIAL = 1 << 1, // it reaches a header that carries credentials
    MARK_SECRET_REF = 1 << 2, // an env name that has a secretRef in it
} VariableMark;

typedef struct Variable Variable;

typedef struct {
    Variable *variable;
    const Reference *reference;
    uint32_t line;
} Use;

typedef VECTOR(Use) Uses;

// A stretch of Variables.uses.
typedef struct {
    size_t start, end;
} UseRange;

// An env name has one. A result has one for each step that captures it.
typedef struct Definition {
    UseRange reads;
    Capture *capture; // NULL in env
    const struct Definition *earlier;
} Definition;

struct Variable {
    Slice name;
    VariableKind kind;
    uint32_t owner;                // the file of an env name, or else a task or a Frame
    unsigned marks;                // of VariableMark
    const Definition *definitions; // NULL while it has only been read
    Variable *next;                // among the results of its task
};

// A zeroed one is empty.
typedef struct {
    Uses uses; // every use, in the order met
    Table table;
    Buffer key;
} Variables;

// NULL if it has been neither defined nor read.
Variable *variables_find(Variables *variables, VariableKind kind, uint32_t owner, Slice name);
// Finds or adds it. The name must outlive the variables.
Variable *variables_get(Variables *variables, VariableKind kind, uint32_t owner, Slice name);
void variables_define(Variables *variables, Variable *variable, UseRange reads, Capture *capture);

// The uses that were met since there were `start` of them.
UseRange variables_uses_since(const Variables *variables, size_t start);
void variables_append_uses(const Variables *variables, UseRange range, Uses *uses);

// The references of those uses that start from one of the names, less the uses in `gap`.
References variables_list_reads(const Variables *variables, UseRange range, UseRange gap,
                                NameSet names, Interner *interner);

// Marks what `uses` read, and all that those are made of, whose uses it appends.
void variables_spread(const Variables *variables, Uses *uses, VariableMark mark);

void variables_free(Variables *variables);
