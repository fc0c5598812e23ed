#include "import/postman/script_scope.h"

#include <stdlib.h>

const JsTerm *script_scope_find(const ScriptScope *scope, Slice name) {
    const TableSlot *slot = table_find(&scope->locals, name);
    return slot ? slot->constant : NULL;
}

void script_scope_assign(ScriptScope *scope, Slice name, JsTerm term) {
    table_find_or_add(&scope->locals, name)->constant =
        arena_duplicate(scope->arena, &term, sizeof term);
}

void script_scope_declare(ScriptScope *scope, Slice name, JsTerm term) {
    TableSlot *slot = table_find_or_add(&scope->locals, name);
    VECTOR_PUSH(&scope->shadows, (Shadow){slot, slot->constant});
    script_scope_assign(scope, name, term);
}

void script_scope_leave(ScriptScope *scope, size_t mark) {
    while (scope->shadows.count > mark) {
        Shadow shadow = scope->shadows.items[--scope->shadows.count];
        shadow.slot->constant = shadow.hidden;
    }
}

void script_scope_free(ScriptScope *scope) {
    table_free(&scope->locals);
    VECTOR_FREE(&scope->shadows);
}
