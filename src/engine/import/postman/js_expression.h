// A JavaScript expression as an expression of a plan, with the names that a script can see.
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
// Ends the declarations and the branches that a block or a function has made since `before`.
void script_scope_leave(ScriptScope *scope, const ScriptScope *before, bool is_block);
// Until the scope is left. In a loop, `element` is declared. False where it has no translation.
bool script_scope_branch(ScriptScope *scope, JsTerm test, const Branch *other);
bool script_scope_loop(ScriptScope *scope, JsTerm list, JsSpan element);
// That the check holds whenever the code at hand runs.
JsTerm script_scope_guard(ScriptScope *scope, JsTerm check);
// `then` where the code of `branch` has run.
JsTerm script_scope_merge(ScriptScope *scope, const Branch *branch, JsTerm then, JsTerm otherwise);
// The scope of variables on which a function such as pm.globals.set acts, or SCOPE_COUNT.
StoreScope script_scope_of_call(Slice function, const char *verb);

// What a call is made on, and then its first two arguments. The count is of all arguments.
typedef struct {
    JsTerm parts[3];
    size_t count;
} Call;

// Of all of the span.
JsTerm js_expression(ScriptScope *scope, JsSpan span);
Call js_expression_call(ScriptScope *scope, JsTerm owner, JsSpan arguments);
JsTerm js_expression_member(ScriptScope *scope, JsTerm owner, JsTerm key);
// The part of `root` that a string such as "items[0].id" names.
JsTerm js_expression_path(ScriptScope *scope, JsTerm root, JsTerm path);
