// A Postman script as assertions, results and variables, with the lines that have no translation.
#pragma once

#include "base/vector.h"
#include "expr/scope.h"
#include "import/postman/variables.h"

typedef enum { SCRIPT_BEFORE_REQUEST, SCRIPT_AFTER_RESPONSE } ScriptTime;

typedef enum { LINE_ASSERTION, LINE_RESULT, LINE_UNTRANSLATED } LineKind;

typedef struct {
    LineKind kind;
    Slice text;       // an expression, or a statement of the source
    Slice variable;   // of a result
    StoreScope scope; // of that
    NameSet reads;    // of an assertion
} ScriptLine;

typedef VECTOR(ScriptLine) ScriptLines;

// Adds to `lines` in the order of the source, and gives the variables that it sets their values.
void script_translate(Slice source, ScriptTime time, Store *store, Arena *arena,
                      ScriptLines *lines);
