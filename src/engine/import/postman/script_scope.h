// The names that a script can see: its own, and Postman's variables.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "import/postman/store.h"

typedef struct {
    TableSlot *slot;
    const JsTerm *hidden;
} Shadow;

// What a script takes for granted, and a plan must assert.
typedef struct {
    JsTerm check;
    Slice owner; // if not empty, reading a key of this asserts the same
} Premise;

typedef struct {
    Arena *arena;
    Store *store;
    Table locals;
    VECTOR(Shadow) shadows; // one for each declaration in an open block
    VECTOR(Premise) premises;
} ScriptScope;

// NULL for a name that the script has not defined.
const JsTerm *script_scope_find(const ScriptScope *scope, Slice name);
void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term);
void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term);
// Ends the declarations made since `shadows.count` was `mark`.
void script_scope_leave(ScriptScope *scope, size_t mark);
// The script throws unless this part of the response is there. Returns it.
JsTerm script_scope_demand(ScriptScope *scope, JsTerm term);
// As js_term_member, with the premise that an index which is not written out is not negative.
JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key);
void script_scope_free(ScriptScope *scope);
