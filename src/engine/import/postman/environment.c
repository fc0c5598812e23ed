#include "import/postman/environment.h"

#include "import/credential_name.h"
#include "import/import_env.h"
#include "import/import_name.h"
#include "import/import_text.h"
#include "import/postman/dynamic_variable.h"
#include "import/postman/entry.h"
#include "import/postman/substitution.h"

static Slice env_name(ImportPlan *plan, Slice name) {
    return import_name_make(plan, name, NAME_CAMEL, "value");
}

// A variable that it reads may be the collection's, and so is not defined here.
static Slice text_of(ImportPlan *plan, Slice source, ImportNotes *notes) {
    Buffer text = {0};
    for (Slice before, name; substitution_next(&source, &before, &name);) {
        Slice expression = dynamic_variable(name).text;
        if (slice_starts_with(name, SLICE("$")))
            import_plan_todo(plan, notes, "Postman makes up a new %.*s for each use",
                             SLICE_ARG(name));
        if (!expression.len)
            expression = import_text_join(plan, SLICE("env."), env_name(plan, name));
        buffer_append(&text, before);
        buffer_append(&text, import_text_template(plan, expression));
    }
    buffer_append(&text, source);
    return buffer_finish(&text, &plan->arena);
}

static void add_variable(ImportPlan *plan, Slice name, Value entry) {
    Value value = value_at(entry, "value");
    Slice source = entry_text(entry, "value", &plan->arena);
    ImportVariable *variable = import_env_add(plan, name, value_string(source));
    if (!slice_equal(variable->name, env_name(plan, name)))
        import_plan_todo(plan, &variable->notes,
                         "%.*s and another name both make %.*s; see which is which in the plan",
                         SLICE_ARG(name), SLICE_ARG(env_name(plan, name)));
    if (secret_name_is(name) || slice_is(entry_text(entry, "type", &plan->arena), "secret"))
        import_env_hide(plan, variable);
    else if (value.kind == VALUE_NUMBER || value.kind == VALUE_BOOLEAN)
        variable->value = value;
    else
        variable->value = value_string(text_of(plan, source, &variable->notes));
}

bool environment_read(ImportPlan *plan, Value environment, Error *error) {
    Arena *arena = &plan->arena;
    Value entries = entry_enabled(environment, "values", arena);
    Table last = {0};
    for (size_t i = 0; i < entries.len; i++)
        table_find_or_add(&last, entry_name(entries.items[i], arena))->index = i;
    for (size_t i = 0; i < entries.len; i++) {
        Slice name = entry_name(entries.items[i], arena);
        if (name.len && table_find_or_add(&last, name)->index == i)
            add_variable(plan, name, entries.items[i]);
    }
    table_free(&last);
    if (slice_is(entry_text(environment, "_postman_variable_scope", arena), "globals"))
        import_plan_todo(plan, &plan->notes,
                         "remove any name that the collection gives a value, since that wins in "
                         "Postman");
    plan->is_env_file = true;
    return plan->env.count || error_set(error, arena, "it holds no variable to import");
}
