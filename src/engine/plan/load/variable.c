#include "plan/load/variable.h"

static Slice make_key(Variables *variables, VariableKind kind, uint32_t owner, Slice name) {
    const uint32_t prefix[] = {kind, owner};
    buffer_clear(&variables->key);
    buffer_append(&variables->key, (Slice){(const char *)prefix, sizeof prefix});
    buffer_append(&variables->key, name);
    return buffer_slice(&variables->key);
}

Variable *variables_find(Variables *variables, VariableKind kind, uint32_t owner, Slice name) {
    const TableSlot *slot = table_find(&variables->table, make_key(variables, kind, owner, name));
    return slot ? slot->pointer : NULL;
}

Variable *variables_get(Variables *variables, VariableKind kind, uint32_t owner, Slice name) {
    Variable *variable = variables_find(variables, kind, owner, name);
    if (variable)
        return variable;
    Arena *arena = &variables->table.arena;
    variable = ARENA_NEW(arena, Variable);
    *variable = (Variable){.name = name, .kind = kind, .owner = owner};
    Slice key = arena_copy(arena, make_key(variables, kind, owner, name));
    table_add(&variables->table, key)->pointer = variable;
    return variable;
}

void variables_define(Variables *variables, Variable *variable, UseRange reads, Capture *capture) {
    Definition *definition = ARENA_NEW(&variables->table.arena, Definition);
    *definition = (Definition){reads, capture, variable->definitions};
    variable->definitions = definition;
}

UseRange variables_uses_since(const Variables *variables, size_t start) {
    return (UseRange){start, variables->uses.count};
}

void variables_append_uses(const Variables *variables, UseRange range, Uses *uses) {
    for (size_t i = range.start; i < range.end; i++)
        VECTOR_PUSH(uses, variables->uses.items[i]);
}

References variables_list_reads(const Variables *variables, UseRange range, UseRange gap,
                                NameSet names, Interner *interner) {
    VECTOR(Reference) found = {0};
    for (size_t i = range.start; i < range.end; i++) {
        const Reference *reference = variables->uses.items[i].reference;
        if ((i < gap.start || i >= gap.end) && NAME_BIT(reference->name) & names)
            VECTOR_PUSH(&found, *reference);
    }
    References reads = {INTERN_ARRAY(interner, found.items, found.count), found.count};
    VECTOR_FREE(&found);
    return reads;
}

void variables_spread(const Variables *variables, Uses *uses, VariableMark mark) {
    for (size_t i = 0; i < uses->count; i++) {
        Variable *variable = uses->items[i].variable;
        if (variable->marks & mark)
            continue;
        variable->marks |= mark;
        for (const Definition *it = variable->definitions; it; it = it->earlier)
            variables_append_uses(variables, it->reads, uses);
    }
}

void variables_free(Variables *variables) {
    VECTOR_FREE(&variables->uses);
    table_free(&variables->table);
    buffer_free(&variables->key);
}
