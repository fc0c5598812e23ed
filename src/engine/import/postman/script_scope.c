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

JsTerm script_scope_demand(ScriptScope *scope, JsTerm term) {
    JsTerm check = js_term_compare(scope->arena, term, "!=", js_term_name(TERM_NULL, 0, "nil"));
    if (term.reads & READS_RESPONSE)
        VECTOR_PUSH(&scope->premises, (Premise){check, term.text});
    return term;
}

JsTerm script_scope_member(ScriptScope *scope, JsTerm owner, JsTerm key) {
    JsTerm member = js_term_member(scope->arena, owner, key);
    // Of the numbers with a minus in them, js_term_member takes only a list's last index.
    bool is_known =
        key.literal.data || (key.type == TERM_NUMBER && slice_contains(key.text, SLICE("-")));
    if (member.type && !is_known && (key.type == TERM_ANY || key.type == TERM_NUMBER))
        VECTOR_PUSH(&scope->premises, (Premise){.check = js_term_build(
                                                    scope->arena, TERM_BOOLEAN, BINDS_AS_COMPARISON,
                                                    "not ($1 is number and $1 < 0)", key, key)});
    return member;
}

void script_scope_free(ScriptScope *scope) {
    VECTOR_FREE(&scope->premises);
    table_free(&scope->locals);
    VECTOR_FREE(&scope->shadows);
}
