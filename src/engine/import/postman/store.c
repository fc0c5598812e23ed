#include "import/postman/store.h"

#include "import/import_env.h"
#include "import/import_text.h"
#include "import/postman/dynamic_variable.h"
#include "import/postman/entry.h"
#include "import/postman/substitution.h"

// Postman itself gives up on a variable that takes more substitutions than this.
enum { MAX_DEPTH = 19 };

struct Variable {
    Slice name;
    Value entry;         // absent where nothing declares it
    Variable *hidden;    // the outer one of the same name
    ImportVariable *env; // once it is read
    TermType type;
    bool is_resolving;
};

typedef struct {
    JsTerm term;            // untranslated where no line with a translation has set it
    const ImportTask *task; // if set, the term's text is the name of one of its results
    bool in_doubt;
} Assignment;

static TableSlot *slot_of(Table *table, Slice name) {
    TableSlot *slot = table_find(table, name);
    return slot ? slot : table_add(table, name);
}

static Variable *variable_of(Store *store, Slice name) {
    TableSlot *slot = slot_of(&store->declared, name);
    if (!slot->pointer)
        slot->pointer =
            arena_duplicate(&store->plan->arena, &(Variable){.name = name}, sizeof(Variable));
    return slot->pointer;
}

static Assignment *assignment_of(Store *store, Slice name) {
    TableSlot *slot = slot_of(&store->assigned, name);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(&store->plan->arena, Assignment);
    return slot->pointer;
}

static JsTerm env_term(Store *store, const ImportVariable *env, TermType type) {
    return (JsTerm){type, .text = import_text_sole_expression(store->plan, env->text)};
}

static void leave_to_owner(Store *store, Variable *variable, const char *placeholder) {
    ImportPlan *plan = store->plan;
    variable->env = import_env_add(plan, variable->name, value_string(slice_of(placeholder)));
    variable->type = TERM_STRING;
    import_plan_todo(plan, &variable->env->notes,
                     slice_starts_with(variable->name, SLICE("$"))
                         ? "Postman makes up a value for %.*s; give it one"
                         : "the collection has no value for %.*s; give it one",
                     SLICE_ARG(variable->name));
}

static void define(Store *store, Variable *variable, Value value) {
    ImportPlan *plan = store->plan;
    variable->env = import_env_add(plan, variable->name, value);
    variable->type = value.kind == VALUE_NUMBER    ? TERM_NUMBER
                     : value.kind == VALUE_BOOLEAN ? TERM_BOOLEAN
                                                   : TERM_STRING;
    if (slice_is(entry_text(variable->entry, "type", &plan->arena), "secret"))
        import_env_hide(plan, variable->env);
}

// A value that changes during a run, as no `env` value can, is written out where it is read.
static JsTerm resolve(Store *store, Variable *variable) {
    Value value = entry_field(variable->entry, "value");
    if (value.kind != VALUE_NUMBER && value.kind != VALUE_BOOLEAN) {
        Slice source = entry_as_text(value, &store->plan->arena);
        JsTerm term = substitution_term(store, source);
        if (term.reads)
            return term;
        if (!term.type && !variable->env)
            leave_to_owner(store, variable, STORE_PLACEHOLDER);
        value = value_string(variable->env ? source : substitution_text(store, source));
    }
    if (!variable->env)
        define(store, variable, value);
    return env_term(store, variable->env, variable->type);
}

static JsTerm read_declared(Store *store, Variable *variable) {
    if (!variable->env &&
        (!variable->entry.kind || variable->is_resolving || store->depth == MAX_DEPTH))
        leave_to_owner(store, variable, STORE_PLACEHOLDER);
    if (variable->env)
        return env_term(store, variable->env, variable->type);
    variable->is_resolving = true;
    store->depth++;
    JsTerm term = resolve(store, variable);
    store->depth--;
    variable->is_resolving = false;
    return term;
}

static JsTerm read_result(Store *store, const Assignment *assignment) {
    Arena *arena = &store->plan->arena;
    JsTerm task = js_term_member(arena, js_term_name(TERM_OBJECT, 0, "tasks"),
                                 js_term_string(arena, assignment->task->name));
    Slice text = arena_format(arena, "%s.results.%s", task.text.data, assignment->term.text.data);
    if (assignment->task == store->task)
        text = slice_skip(text, task.text.len + 1);
    return (JsTerm){assignment->term.type, .reads = READS_RESULTS, .text = text};
}

JsTerm store_read(Store *store, Slice name) {
    JsTerm dynamic = dynamic_variable(name);
    if (dynamic.type)
        return dynamic;
    const TableSlot *slot = table_find(&store->assigned, name);
    Assignment *assignment = slot ? slot->pointer : &(Assignment){0};
    if (assignment->in_doubt)
        import_plan_todo(store->plan, &store->step->notes,
                         "this reads %.*s, which a script line that is not translated sets",
                         SLICE_ARG(name));
    assignment->in_doubt = false;
    if (assignment->task)
        return read_result(store, assignment);
    return assignment->term.type ? assignment->term
                                 : read_declared(store, variable_of(store, name));
}

void store_suggest(Store *store, Slice name, const char *placeholder) {
    const TableSlot *slot = table_find(&store->assigned, name);
    if (dynamic_variable(name).type || (slot && ((const Assignment *)slot->pointer)->term.type))
        return;
    Variable *variable = variable_of(store, name);
    if (!variable->env && !entry_text(variable->entry, "value", &store->plan->arena).len)
        leave_to_owner(store, variable, placeholder);
}

JsTerm store_fix(Store *store, Slice name, JsTerm term) {
    ImportPlan *plan = store->plan;
    if (term.reads & ~(unsigned)READS_CHANCE)
        return UNTRANSLATED;
    Slice text = js_term_is_literal(term, TERM_STRING) ? term.literal
                                                       : import_text_template(plan, term.text);
    return env_term(store, import_env_add(plan, name, value_string(text)), term.type);
}

JsTerm store_keep(Store *store, Slice name, JsTerm string) {
    Arena *arena = &store->plan->arena;
    Slice key = arena_format(arena, "%.*s=%.*s", SLICE_ARG(name), SLICE_ARG(string.text));
    TableSlot *slot = slot_of(&store->strings, key);
    if (!slot->constant) {
        JsTerm kept = store_fix(store, name, string);
        slot->constant = arena_duplicate(arena, &kept, sizeof kept);
    }
    return *(const JsTerm *)slot->constant;
}

bool store_assign(Store *store, Slice name, JsTerm value) {
    if (js_term_is_literal(value, TERM_STRING))
        value = slice_contains(value.literal, SLICE("{{")) ? substitution_term(store, value.literal)
                                                           : store_keep(store, name, value);
    else if (value.reads & READS_CHANCE && !(value.reads & READS_RESPONSE))
        value = store_fix(store, name, value);
    if (value.type)
        *assignment_of(store, name) = (Assignment){.term = value};
    return value.type;
}

void store_capture(Store *store, Slice name, Slice result) {
    Assignment *assignment = assignment_of(store, name);
    if (!(assignment->term.reads & READS_RESPONSE))
        return;
    assignment->term.text = result;
    assignment->task = store->task;
}

void store_forget(Store *store, Slice name) {
    if (name.len)
        assignment_of(store, name)->in_doubt = true;
}

size_t store_enter(Store *store, Value owner) {
    Arena *arena = &store->plan->arena;
    size_t mark = store->open.count;
    Value entries = entry_enabled(owner, "variable", arena);
    for (size_t i = 0; i < entries.len; i++) {
        Variable *variable = ARENA_NEW(arena, Variable);
        TableSlot *slot = slot_of(&store->declared, entry_name(entries.items[i], arena));
        *variable = (Variable){entry_name(entries.items[i], arena), entries.items[i],
                               .hidden = slot->pointer};
        slot->pointer = variable;
        IMPORT_PUSH(store->plan, &store->open, variable);
    }
    return mark;
}

// Those that no request reads are kept too, since a line that is not translated may read them.
void store_leave(Store *store, size_t mark) {
    for (size_t i = mark; i < store->open.count; i++) {
        Variable *variable = store->open.items[i];
        if (variable->name.len && !table_find(&store->assigned, variable->name))
            read_declared(store, variable);
    }
    while (store->open.count > mark) {
        const Variable *variable = store->open.items[--store->open.count];
        slot_of(&store->declared, variable->name)->pointer = variable->hidden;
    }
}

void store_free(Store *store) {
    table_free(&store->declared);
    table_free(&store->assigned);
    table_free(&store->strings);
    table_free(&store->result_names);
}
