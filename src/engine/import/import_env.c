#include "import/import_env.h"

#include "import/import_name.h"
#include "import/import_text.h"

// Variables that read each other many times over would otherwise grow without bound.
enum { MOST_EXPANSIONS = 256 };

static ImportVariable *add_variable(ImportPlan *plan, Slice title) {
    ImportVariable *variable = ARENA_NEW(&plan->arena, ImportVariable);
    Slice name = import_name_make(plan, title, NAME_CAMEL, "value");
    variable->name = import_name_claim(plan, &plan->env_names, name, "");
    Slice expression = arena_format(&plan->arena, "env.%.*s", SLICE_ARG(variable->name));
    variable->text = import_text_template(plan, expression);
    table_add(&plan->variables, variable->name)->pointer = variable;
    IMPORT_PUSH(plan, &plan->env, variable);
    return variable;
}

ImportVariable *import_env_add(ImportPlan *plan, Slice title, Value value) {
    ImportVariable *variable = add_variable(plan, title);
    variable->value = value;
    if (value.kind == VALUE_ABSENT)
        import_env_hide(plan, variable);
    return variable;
}

ImportVariable *import_env_missing(ImportPlan *plan, Slice title, const char *format, ...) {
    ImportVariable *variable = import_env_add(plan, title, value_string(SLICE("")));
    va_list arguments;
    va_start(arguments, format);
    variable->missing = arena_vformat(&plan->arena, format, arguments);
    va_end(arguments);
    return variable;
}

// The shell's own value of one of these would be sent to a server by accident.
static bool belongs_to_system(Slice name) {
    return slice_is_among(
        name, "HOME HOSTNAME LANG LOGNAME MAIL PATH PWD SHELL SHLVL TERM USER USERNAME");
}

void import_env_hide(ImportPlan *plan, ImportVariable *variable) {
    if (variable->secret_ref.len)
        return;
    Slice name = import_name_make(plan, variable->name, NAME_UPPER, "SECRET");
    if (belongs_to_system(name))
        name = import_text_join(plan, SLICE("API_"), name);
    variable->secret_ref = import_name_claim(plan, &plan->secret_refs, name, "_");
}

ImportVariable *import_env_external(ImportPlan *plan, Slice name) {
    TableSlot *slot = table_find(&plan->externals, name);
    if (slot)
        return slot->pointer;
    ImportVariable *variable = add_variable(plan, name);
    variable->secret_ref = arena_copy(&plan->arena, name);
    if (!table_find(&plan->secret_refs, name))
        table_add(&plan->secret_refs, variable->secret_ref);
    table_add(&plan->externals, variable->secret_ref)->pointer = variable;
    return variable;
}

ImportVariable *import_env_next_read(const ImportPlan *plan, Slice *expression) {
    for (size_t at; (at = slice_find(*expression, SLICE("env."))) != SLICE_NOT_FOUND;) {
        *expression = slice_skip(*expression, at + strlen("env."));
        size_t len = 0;
        while (len < expression->len && ascii_is_alnum(expression->data[len]))
            len++;
        const TableSlot *slot = table_find(&plan->variables, slice_take(*expression, len));
        if (slot)
            return slot->pointer;
    }
    return NULL;
}

static void expand(ImportPlan *plan, Buffer *out, Slice text, size_t *budget) {
    while (text.len) {
        ImportPiece piece = import_text_next(plan, &text);
        buffer_append(out, piece.literal);
        if (!piece.expression.len)
            return;
        Slice read = piece.expression;
        if (slice_starts_with(read, SLICE("raw(")))
            read = slice_skip(slice_take(read, read.len - 1), strlen("raw("));
        const ImportVariable *variable = import_env_find(plan, read);
        if (variable && *budget && !variable->secret_ref.len && !variable->missing.len &&
            value_is_spelt(variable->value)) {
            --*budget;
            expand(plan, out, value_text(variable->value), budget);
        } else {
            buffer_append(out, import_text_template(plan, piece.expression));
        }
    }
}

Slice import_env_expand(ImportPlan *plan, Slice text) {
    if (import_text_is_literal(plan, text))
        return text;
    Buffer out = {0};
    size_t budget = MOST_EXPANSIONS;
    expand(plan, &out, text, &budget);
    return buffer_finish(&out, &plan->arena);
}

bool import_env_is_all_read(const ImportPlan *plan, Slice text) {
    while (text.len) {
        Slice expression = import_text_next(plan, &text).expression;
        if (expression.len && !import_env_find(plan, expression))
            return false;
    }
    return true;
}

const ImportVariable *import_env_find(const ImportPlan *plan, Slice expression) {
    if (!slice_starts_with(expression, SLICE("env.")))
        return NULL;
    const TableSlot *slot = table_find(&plan->variables, slice_skip(expression, strlen("env.")));
    return slot ? slot->pointer : NULL;
}
