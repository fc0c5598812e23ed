// A JavaScript expression as an expression of a plan, with the names that a script can see: its
// own, Postman's and JavaScript's.
#pragma once

#include "base/vector.h"
#include "import/postman/js_token.h"
#include "import/postman/variables.h"

typedef VECTOR(JsTerm) Terms;

// Code that runs only where `term` is true, or in a loop once for each element of `term`.
typedef struct Branch {
    JsTerm term;
    const struct Branch *outer, *loop; // the nearest, which may be this one
    const struct Branch *other;        // of an `else`, its `if`
    size_t depth;
} Branch;

typedef struct {
    TableSlot *slot;
    const void *hidden;
    bool outlives_block; // as a `var` does
} Shadow;

typedef struct {
    Arena *arena;
    Store *store;
    Table locals;
    VECTOR(Shadow) shadows; // one for each declaration in an open block
    Terms assumptions;      // what a script takes for granted, and a plan must assert
    const Branch *branch;   // NULL in code that always runs
} ScriptScope;

void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term, bool outlives_block);
void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term);
// Ends the declarations that a block or a function made since `shadows.count` was `mark`.
void script_scope_leave(ScriptScope *scope, size_t mark, bool is_block);
// Until `branch` is set back. In a loop, `element` is declared. False where it has no translation.
bool script_scope_branch(ScriptScope *scope, JsTerm test, const Branch *other);
bool script_scope_loop(ScriptScope *scope, JsTerm list, JsSpan element);
// That the check holds whenever the code at hand runs.
JsTerm script_scope_guard(ScriptScope *scope, JsTerm check);
// `then` where the code of `branch` has run.
JsTerm script_scope_merge(ScriptScope *scope, const Branch *branch, JsTerm then, JsTerm otherwise);
// As js_term_member, with the assumption that an index which is not written out is not negative.
JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key);

enum { SANDBOX_MAX_ARGUMENTS = 2 };

typedef struct {
    JsTerm items[SANDBOX_MAX_ARGUMENTS];
    size_t count;
} Arguments;

JsTerm sandbox_global(Slice name);
JsTerm sandbox_property(ScriptScope *scope, JsTerm owner, Slice name);

// Of all of the span.
JsTerm js_expression(ScriptScope *scope, JsSpan span);
// Takes the keys, indexes and calls that follow `term`.
JsTerm js_expression_access(ScriptScope *scope, JsTerm term, JsSpan *span);
// Of what stands in a call's parentheses. The count is of all, also of those that do not fit.
Arguments js_expression_arguments(ScriptScope *scope, JsSpan span);
