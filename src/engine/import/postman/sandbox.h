// What JavaScript and Postman give a script: globals, properties and functions.
#pragma once

#include "import/postman/script_scope.h"

enum { SANDBOX_MAX_ARGUMENTS = 2 };

typedef struct {
    JsTerm items[SANDBOX_MAX_ARGUMENTS];
    size_t count;
} Arguments;

JsTerm sandbox_global(Slice name);
JsTerm sandbox_property(Arena *arena, JsTerm owner, Slice name);
// With an empty `method`, the owner itself is called.
JsTerm sandbox_call(ScriptScope *scope, JsTerm owner, Slice method, Arguments arguments);
