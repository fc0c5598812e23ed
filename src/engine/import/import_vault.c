#include "import/import_vault.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "secrets/scrubber.h"

void import_vault_watch(ImportVault *vault, Slice name, Slice value) {
    if (value.len >= SECRET_MIN_INFERRED_SIZE)
        secret_search_add(&vault->search, name, value);
}

static void keep(ImportVault *vault, Slice value, ImportVariable *variable) {
    if (!table_find(&vault->variables, value))
        table_add(&vault->variables, value)->pointer = variable;
    import_vault_watch(vault, variable->name, value);
}

static Slice hide_literal(ImportVault *vault, Slice name, Slice value) {
    const TableSlot *slot = table_find(&vault->variables, value);
    ImportVariable *variable = slot ? slot->pointer : NULL;
    if (!variable) {
        bool has_prefix = slice_starts_with_caseless(name, SLICE("x-"));
        variable = import_env_add(vault->plan, slice_skip(name, has_prefix ? 2 : 0), (Value){0});
        keep(vault, value, variable);
    }
    return variable->text;
}

void import_vault_hide_variable(ImportVault *vault, ImportVariable *variable) {
    Value value = variable->value;
    bool is_text = value_is_spelt(value);
    // Taking the value away first ends any loop of variables that read each other.
    variable->value = (Value){0};
    if (is_text && !variable->secret_ref.len &&
        !import_text_is_literal(vault->plan, value_text(value))) {
        variable->value = value_string(import_vault_hide(vault, variable->name, value_text(value)));
        return;
    }
    import_env_hide(vault->plan, variable);
    if (is_text)
        keep(vault, value_text(value), variable);
}

Slice import_vault_hide(ImportVault *vault, Slice name, Slice text) {
    ImportPlan *plan = vault->plan;
    if (import_text_is_literal(plan, text))
        return text.len ? hide_literal(vault, name, text) : text;
    Buffer out = {0};
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        bool is_glue = piece.literal.len < SECRET_MIN_INFERRED_SIZE;
        buffer_append(&out, is_glue ? piece.literal : hide_literal(vault, name, piece.literal));
        if (piece.expression.len)
            buffer_append(&out, import_text_template(plan, piece.expression));
        for (ImportVariable *read; (read = import_env_next_read(plan, &piece.expression));)
            import_vault_hide_variable(vault, read);
    }
    return buffer_finish(&out, &plan->arena);
}

void import_vault_free(ImportVault *vault) {
    table_free(&vault->variables);
    secret_search_free(&vault->search);
}
