#include "import/curl/shell_variable.h"

#include "import/credential_name.h"
#include "import/import_env.h"
#include "import/import_text.h"

typedef struct {
    Slice value; // NULL data where it is set on a condition
    Slice text;  // once it has been read
} Variable;

static Variable *set(Shell *shell, Slice name, Slice value) {
    TableSlot *slot = table_find_or_add(&shell->variables, name);
    slot->pointer = ARENA_COPY_ARRAY(&shell->plan->arena, &(Variable){.value = value}, 1);
    return slot->pointer;
}

bool shell_variable_assign(Shell *shell, Slice word) {
    size_t len = shell_name_len(word);
    if (!len || len == word.len || word.data[len] != '=')
        return false;
    set(shell, slice_take(word, len),
        shell_is_conditional(shell) ? (Slice){0} : slice_skip(word, len + 1));
    return true;
}

// Such a value means the same to curl as a template does to vero, wherever it stands.
static bool is_one_thing(Slice name, Slice value) {
    bool is_url = slice_starts_with(value, SLICE("http")) && slice_contains(value, SLICE("://"));
    const char *marks = is_url ? "-._~:/" : secret_name_is(name) ? "-._~+/=" : "-._~";
    for (size_t i = 0; i < value.len; i++) {
        if (!ascii_is_alnum(value.data[i]) && !ascii_is_one_of(value.data[i], marks))
            return false;
    }
    return value.len && value.data[0] != '-';
}

Slice shell_variable_read(Shell *shell, Slice name, Slice otherwise) {
    const TableSlot *slot = table_find(&shell->variables, name);
    if (!slot && !otherwise.data)
        return import_env_external(shell->plan, name)->text;
    Variable *variable = slot ? slot->pointer : set(shell, name, otherwise);
    if (variable->text.data)
        return variable->text;
    if (!variable->value.data) {
        const ImportVariable *unknown = import_env_add(shell->plan, name, (Value){0});
        import_plan_todo(shell->plan, &shell->notes, "set %.*s; the script does so on a condition",
                         SLICE_ARG(unknown->secret_ref));
        variable->text = unknown->text;
    } else {
        variable->text =
            import_text_is_literal(shell->plan, variable->value) &&
                    is_one_thing(name, variable->value)
                ? import_env_add(shell->plan, name, value_string(variable->value))->text
                : variable->value;
    }
    return variable->text;
}

Slice shell_variable_unknown(Shell *shell, Slice source) {
    enum { LONGEST_QUOTE = 40 };
    Slice title = shell->assigned.len ? shell->assigned : SLICE("shell value");
    const ImportVariable *variable = import_env_add(shell->plan, title, (Value){0});
    // The arguments of a command may hold a password, in any form.
    size_t len = 0;
    while (len < source.len && len < LONGEST_QUOTE && !strchr(" \t\n", source.data[len]))
        len++;
    import_plan_todo(shell->plan, &shell->notes, "set %.*s to the value of %.*s%s on line %u",
                     SLICE_ARG(variable->secret_ref), SLICE_ARG(slice_take(source, len)),
                     len < source.len ? " …" : "", shell_line(shell));
    return variable->text;
}

size_t shell_variable_placeholder_len(Slice text, const char *brackets) {
    if (slice_at(text, 0) != brackets[0])
        return 0;
    size_t len = 1;
    while (ascii_is_alnum(slice_at(text, len)) || ascii_is_one_of(slice_at(text, len), "-_"))
        len++;
    return len > 1 && slice_at(text, len) == brackets[1] ? len + 1 : 0;
}

Slice shell_variable_placeholder(ImportPlan *plan, Slice placeholder) {
    TableSlot *slot = table_find_or_add(&plan->externals, arena_copy(&plan->arena, placeholder));
    if (!slot->pointer)
        slot->pointer = import_env_missing(plan, placeholder, "the command has %.*s in its place",
                                           SLICE_ARG(placeholder));
    return ((const ImportVariable *)slot->pointer)->text;
}
