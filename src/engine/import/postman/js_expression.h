// A JavaScript expression as an expression of a plan, with the names that a script can see: its
// own, Postman's and JavaScript's.
#pragma once

#include "base/table.h"
#include "base/vector.h"
#include "import/postman/js_token.h"
#include "import/postman/variables.h"

typedef struct {
    TableSlot *slot;
    const JsTerm *hidden;
} Shadow;

// What a script takes for granted, and a plan must assert.
typedef struct {
    JsTerm check;
    Slice owner; // if not empty, reading a key of this asserts the same
} Assumption;

typedef struct {
    Arena *arena;
    Store *store;
    Table locals;
    VECTOR(Shadow) shadows; // one for each declaration in an open block
    VECTOR(Assumption) assumptions;
} ScriptScope;

void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term);
void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term);
// Ends the declarations made since `shadows.count` was `mark`.
void script_scope_leave(ScriptScope *scope, size_t mark);
// As js_term_member, with the assumption that an index which is not written out is not negative.
JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key);
void script_scope_free(ScriptScope *scope);

enum { SANDBOX_MAX_ARGUMENTS = 2 };

typedef struct {
    JsTerm items[SANDBOX_MAX_ARGUMENTS];
    size_t count;
} Arguments;

JsTerm sandbox_global(Slice name);
JsTerm sandbox_property(Arena *arena, JsTerm owner, Slice name);

// Of all of the span.
JsTerm js_expression(ScriptScope *scope, JsSpan span);
// Of what stands in a call's parentheses. The count is of all, also of those that do not fit.
Arguments js_expression_arguments(ScriptScope *scope, JsSpan span);
