// Mistakes that JSON Schema lets pass, because it ignores each key that it does not know.
#pragma once

#include "schema/compiler.h"

// Fails on a key of the schema in hand that is one letter from a keyword.
bool slip_check_key(Compiler *compiler, const Member *member);

// Fails where what an assertion names has data or definitions, and no rule: any value
// would match.
bool slip_check_target(const Schema *schema, Arena *arena, Error *error);
