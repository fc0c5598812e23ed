#include "import/postman/variables.h"

#include "import/core/credential_search.h"
#include "import/core/import_text.h"
#include "import/postman/collection.h"
#include "value/json.h"

// Postman's variables that take a new value each time, such as $guid.

#define SOME_HEX "uuid()[0:8]"

static const struct {
    const char *names;
    TermType type;
    const char *expression;
} dynamic_variables[] = {
    {"$guid $randomUUID", TERM_STRING, "uuid()"},
    {"$timestamp", TERM_NUMBER, "unix(now())"},
    {"$isoTimestamp", TERM_STRING, "formatTime(now(), \"%FT%T.%LZ\")"},
    {"$randomInt", TERM_NUMBER, "randomInt(0, 1000)"},
    {"$randomBoolean", TERM_BOOLEAN, "(uuid() < \"8\")"},
    {"$randomAlphaNumeric", TERM_STRING, "uuid()[0:1]"},
    {"$randomUserName", TERM_STRING, "(\"user\" + " SOME_HEX ")"},
    {"$randomEmail $randomExampleEmail", TERM_STRING, "(" SOME_HEX " + \"@example.com\")"},
};

JsTerm dynamic_variable(Slice name) {
    for (size_t i = 0; i < COUNT_OF(dynamic_variables); i++)
        if (slice_is_among(name, dynamic_variables[i].names))
            return JS_NAME(dynamic_variables[i].type, READS_CHANCE,
                           dynamic_variables[i].expression);
    return UNTRANSLATED;
}

// Postman's variables as they stand at one point of a run. One that a collection
// declares becomes an `env` value, and one that a script sets from a response becomes a result.

// Postman itself gives up on a variable that takes more substitutions than this.
enum { MAX_DEPTH = 19 };
// For values made of others, which multiply in size.
enum { MAX_SIZE = 1 << 20 };

struct Variable {
    Slice name;
    Value entry;         // absent where nothing declares it
    ImportVariable *env; // once it is read
    Value value;         // that `env` was made for
    JsTerm term;         // as it stood at `moment`
    size_t moment;
    size_t size; // of its value, with those of the variables in it
    bool is_resolving, is_missing;
};

typedef struct {
    JsTerm term;            // untranslated where no line with a translation has set it
    const ImportTask *task; // if set, the term's text is the name of one of its results
    size_t result;          // the position of that one
    bool has_text;          // whether a second one has it as text
    bool in_doubt;
} Assignment;

static Variable *variable_of(Store *store, Slice name) {
    TableSlot *slot = table_find_or_add(&store->declared, name);
    if (!slot->pointer)
        slot->pointer =
            arena_duplicate(&store->plan->arena, &(Variable){.name = name}, sizeof(Variable));
    return slot->pointer;
}

static Assignment *assignment_of(Store *store, StoreScope scope, Slice name) {
    TableSlot *slot = table_find_or_add(&store->assigned[scope], name);
    if (!slot->pointer)
        slot->pointer = ARENA_NEW(&store->plan->arena, Assignment);
    return slot->pointer;
}

static JsTerm env_term(Store *store, const ImportVariable *env, TermType type) {
    return (JsTerm){type, .text = import_text_sole_expression(store->plan, env->text)};
}

static JsTerm leave_to_owner(Store *store, Variable *variable) {
    ImportPlan *plan = store->plan;
    variable->is_missing = true;
    bool has_value = entry_text(variable->entry, "value", &plan->arena).len;
    const char *cause = has_value ? "a plan cannot work out the value of"
                        : slice_starts_with(variable->name, SLICE("$"))
                            ? "Postman makes up a value for"
                            : "the collection has no value for";
    Slice words = arena_format(&plan->arena, "%s %.*s", cause, SLICE_ARG(variable->name));
    if (variable->env && variable->value.kind == VALUE_NIL)
        variable->env->missing = words;
    else
        variable->env = import_env_missing(plan, variable->name, "%s", words.data);
    return variable->term = env_term(store, variable->env, TERM_STRING);
}

// It gets a second `env` value where a script has changed a variable that it holds.
static JsTerm define(Store *store, Variable *variable, Value value, TermType type) {
    ImportPlan *plan = store->plan;
    if (!variable->env || !value_equal(value, variable->value))
        variable->env = import_env_add(plan, variable->name, value);
    variable->value = value;
    if (slice_is(entry_text(variable->entry, "type", &plan->arena), "secret"))
        import_env_hide(plan, variable->env);
    return env_term(store, variable->env, type);
}

static size_t size_of_variables_in(Store *store, Slice source) {
    size_t size = 0;
    for (Slice before, name; substitution_next(&source, &before, &name);)
        size += variable_of(store, name)->size;
    return size;
}

// A value that changes during a run, as no `env` value can, is written out where it is read.
static JsTerm resolve(Store *store, Variable *variable) {
    Value value = value_at(variable->entry, "value");
    if (value.kind == VALUE_NUMBER || value.kind == VALUE_BOOLEAN)
        return define(store, variable, value,
                      value.kind == VALUE_NUMBER ? TERM_NUMBER : TERM_BOOLEAN);
    Slice source = json_plain_text(value, &store->plan->arena);
    if (!source.len && secret_name_is(variable->name))
        return leave_to_owner(store, variable);
    if (variable->env && !slice_contains(source, SLICE("{{")))
        return variable->term;
    JsTerm term = substitution_term(store, source);
    if (variable->is_missing)
        return variable->term;
    size_t held = size_of_variables_in(store, source);
    if (!term.type || held > MAX_SIZE)
        return leave_to_owner(store, variable);
    variable->size = source.len + held;
    return term.reads ? term
                      : define(store, variable, value_string(substitution_text(store, source)),
                               TERM_STRING);
}

static JsTerm read_declared(Store *store, Variable *variable) {
    if (variable->is_missing || variable->moment == store->moment)
        return variable->term;
    if (!variable->entry.kind && store->is_probing && !store->depth)
        return define(store, variable, (Value){.kind = VALUE_NIL}, TERM_ANY);
    if (!variable->entry.kind || variable->is_resolving || store->depth == MAX_DEPTH)
        return leave_to_owner(store, variable);
    variable->is_resolving = true;
    store->depth++;
    variable->term = resolve(store, variable);
    store->depth--;
    variable->is_resolving = false;
    variable->moment = store->moment;
    return variable->term;
}

static JsTerm read_result(Store *store, const Assignment *assignment, Slice name) {
    Arena *arena = &store->plan->arena;
    JsTerm task = js_term_member(arena, JS_NAME(TERM_OBJECT, 0, "tasks"),
                                 js_term_string(arena, assignment->task->name));
    Slice text = arena_format(arena, "%s.results.%s", task.text.data, name.data);
    return (JsTerm){assignment->term.type, .reads = READS_RESULTS, .text = text};
}

// The narrowest that has it, or SCOPE_COLLECTION where none does.
static StoreScope scope_of(Store *store, Slice name) {
    for (StoreScope scope = 0; scope < SCOPE_COUNT; scope++)
        if (assignment_of(store, scope, name)->term.type ||
            (scope == SCOPE_COLLECTION && variable_of(store, name)->entry.kind))
            return scope;
    return SCOPE_COLLECTION;
}

// Whether it was in doubt.
static bool clear_doubt(Store *store, StoreScope scope, Slice name) {
    Assignment *assignment = assignment_of(store, scope, name);
    bool in_doubt = assignment->in_doubt;
    assignment->in_doubt = false;
    return in_doubt;
}

static bool is_defined(Store *store, StoreScope scope, Slice name) {
    return assignment_of(store, scope, name)->term.type || variable_of(store, name)->entry.kind;
}

static JsTerm read_scope(Store *store, StoreScope scope, Slice name, bool in_doubt) {
    Assignment *assignment = assignment_of(store, scope, name);
    // The value from before that line is not the one that Postman would send.
    if (clear_doubt(store, scope, name) || in_doubt) {
        Slice title = is_defined(store, scope, name) ? store_script_title(store, name) : name;
        const ImportVariable *env = import_env_missing(
            store->plan, title, "a script line that is not translated sets %.*s", SLICE_ARG(name));
        *assignment = (Assignment){.term = env_term(store, env, TERM_STRING)};
        store->moment++;
    }
    if (assignment->task)
        return read_result(store, assignment, assignment->term.text);
    return assignment->term.type ? assignment->term
                                 : read_declared(store, variable_of(store, name));
}

JsTerm store_read(Store *store, Slice name) {
    JsTerm dynamic = dynamic_variable(name);
    if (dynamic.type)
        return dynamic;
    StoreScope found = scope_of(store, name);
    StoreScope end = is_defined(store, found, name) ? found : SCOPE_COUNT;
    bool in_doubt = false;
    for (StoreScope scope = 0; scope < end; scope++)
        in_doubt |= clear_doubt(store, scope, name);
    return read_scope(store, found, name, in_doubt);
}

JsTerm store_read_in(Store *store, StoreScope scope, Slice name) {
    if (scope == SCOPE_LOCAL)
        return store_read(store, name);
    if (scope != SCOPE_COLLECTION && !assignment_of(store, scope, name)->term.type &&
        variable_of(store, name)->entry.kind)
        import_plan_todo(store->plan, &store->step->notes,
                         "a script reads %.*s from the %s, and gets the collection's value here",
                         SLICE_ARG(name), scope == SCOPE_GLOBAL ? "globals" : "environment");
    return read_scope(store, scope, name, false);
}

JsTerm store_read_earlier(Store *store, StoreScope scope, Slice name) {
    const Assignment *assignment = assignment_of(store, scope, name);
    if (assignment->term.type || assignment->in_doubt)
        return read_scope(store, scope, name, false);
    const Variable *variable = variable_of(store, name);
    if (variable->env && variable->value.kind == VALUE_NIL)
        return env_term(store, variable->env, TERM_ANY);
    bool has_value = variable->env ||
                     assignment_of(store, scope_of(store, name), name)->term.type ||
                     entry_text(variable->entry, "value", &store->plan->arena).len;
    return has_value ? store_read(store, name) : JS_NULL;
}

// The step that captures a value of unknown type gets a second result, so that requests stay short.
// A credential is taken for a string. One that a branch has left `nil` errors the step that sends
// it.
JsTerm store_read_text(Store *store, Slice name) {
    Arena *arena = &store->plan->arena;
    JsTerm term = store_read(store, name), value = term;
    Assignment *assignment = assignment_of(store, scope_of(store, name), name);
    if (term.type != TERM_ANY)
        return JS_IS_COLLECTION(term) ? js_term_as_string(arena, term) : term;
    ImportChecks *results = assignment->task ? &assignment->task->steps.items[0]->results : NULL;
    if (results)
        value = (JsTerm){TERM_ANY, assignment->term.binding,
                         .text = results->items[assignment->result].expression};
    bool may_be_unset = slice_contains(value.text, SLICE(", nil)"));
    JsTerm text = JS_TERM(arena, TERM_STRING,
                          may_be_unset ? JS_AS_TEXT("nil") : JS_AS_TEXT("\"null\""), value);
    if (!text.type || secret_name_is(name)) {
        text = term;
    } else if (results) {
        Slice result = arena_format(arena, "%s_text", assignment->term.text.data);
        if (!assignment->has_text)
            IMPORT_PUSH(store->plan, results,
                        (ImportCheck){.name = result, .expression = text.text});
        assignment->has_text = true;
        text = read_result(store, assignment, result);
        text.type = TERM_STRING;
    }
    return may_be_unset ? JS_TERM(arena, TERM_STRING, "(\"\" + $1)", text) : text;
}

static bool is_assigned(Store *store, Slice name) {
    for (StoreScope scope = 0; scope < SCOPE_COUNT; scope++)
        if (assignment_of(store, scope, name)->in_doubt)
            return true;
    return assignment_of(store, scope_of(store, name), name)->term.type;
}

void store_require(Store *store, Slice name) {
    if (dynamic_variable(name).type || is_assigned(store, name))
        return;
    Variable *variable = variable_of(store, name);
    if (!variable->env && !entry_text(variable->entry, "value", &store->plan->arena).len)
        leave_to_owner(store, variable);
}

JsTerm store_fix(Store *store, Slice name, JsTerm term) {
    ImportPlan *plan = store->plan;
    if (term.reads & ~(unsigned)READS_CHANCE)
        return UNTRANSLATED;
    Slice text =
        JS_IS_LITERAL(term, TERM_STRING) ? term.literal : import_text_template(plan, term.text);
    return env_term(store, import_env_add(plan, name, value_string(text)), term.type);
}

JsTerm store_keep(Store *store, Slice name, JsTerm string) {
    Arena *arena = &store->plan->arena;
    Slice key = arena_format(arena, "%.*s=%.*s", SLICE_ARG(name), SLICE_ARG(string.text));
    TableSlot *slot = table_find_or_add(&store->strings, key);
    if (!slot->constant) {
        JsTerm kept = store_fix(store, name, string);
        slot->constant = arena_duplicate(arena, &kept, sizeof kept);
    }
    return *(const JsTerm *)slot->constant;
}

Slice store_script_title(Store *store, Slice name) {
    Slice title = import_text_join(store->plan, SLICE("script "), name);
    return secret_name_is(title) == secret_name_is(name) ? title : name;
}

JsTerm store_settle(Store *store, Slice name, JsTerm value) {
    if (JS_IS_LITERAL(value, TERM_STRING))
        return store_keep(store, store_script_title(store, name), value);
    return value.reads & READS_CHANCE && !(value.reads & READS_RESPONSE)
               ? store_fix(store, store_script_title(store, name), value)
               : value;
}

bool store_assign(Store *store, StoreScope scope, Slice name, JsTerm value) {
    value = store_settle(store, name, value);
    store->moment++;
    if (value.type)
        *assignment_of(store, scope, name) = (Assignment){.term = value};
    return value.type;
}

void store_capture(Store *store, StoreScope scope, Slice name, Slice result) {
    Assignment *assignment = assignment_of(store, scope, name);
    if (!(assignment->term.reads & READS_RESPONSE))
        return;
    store->moment++;
    assignment->term.text = result;
    assignment->task = store->task;
    assignment->result = store->step->results.count - 1;
}

void store_forget(Store *store, StoreScope scope, Slice name) {
    store->moment++;
    if (name.len)
        assignment_of(store, scope, name)->in_doubt = true;
}

void store_enter(Store *store, Value collection) {
    Arena *arena = &store->plan->arena;
    store->moment++;
    store->entries = entry_enabled(collection, "variable", arena);
    for (size_t i = 0; i < store->entries.len; i++)
        variable_of(store, entry_name(store->entries.items[i], arena))->entry =
            store->entries.items[i];
}

// Those that no request reads are kept too, since a line that is not translated may read them.
void store_leave(Store *store) {
    for (size_t i = 0; i < store->entries.len; i++) {
        Variable *variable =
            variable_of(store, entry_name(store->entries.items[i], &store->plan->arena));
        if (variable->name.len && !variable->term.type && !is_assigned(store, variable->name))
            read_declared(store, variable);
    }
}

void store_free(Store *store) {
    table_free(&store->declared);
    for (StoreScope scope = 0; scope < SCOPE_COUNT; scope++)
        table_free(&store->assigned[scope]);
    table_free(&store->strings);
}

// Text with Postman's {{variables}} in it.

// A name holds no brace.
bool substitution_next(Slice *rest, Slice *before, Slice *name) {
    size_t start = 0; // of the name, once two braces have opened one
    for (size_t at = 1; at < rest->len; at++) {
        const char *here = rest->data + at;
        if (*here == '{') {
            start = here[-1] == '{' ? at + 1 : 0;
        } else if (*here == '}' && start && at > start && at + 1 < rest->len && here[1] == '}') {
            *before = slice_take(*rest, start - 2);
            *name = slice_skip(slice_take(*rest, at), start);
            *rest = slice_skip(*rest, at + 2);
            return true;
        } else if (*here == '}') {
            start = 0;
        }
    }
    return false;
}

// As the inner one of {{url_{{stage}}}} is.
static bool is_inside_name(Slice before, Slice after) {
    const char *brace = memrchr(before.data, '{', before.len);
    if (!brace || brace == before.data || brace[-1] != '{' ||
        slice_contains(slice_skip(before, (size_t)(brace - before.data)), SLICE("}")))
        return false;
    return !slice_contains(slice_split(&after, '}'), SLICE("{")) &&
           slice_starts_with(after, SLICE("}"));
}

// Postman writes these where the API description that it converted has no example.
static bool is_placeholder(Slice word) {
    return slice_is_among(word, "string integer long number float double boolean object array byte "
                                "binary date dateTime date-time time email password uri url uuid "
                                "token") ||
           slice_is(word, "API Key") || slice_is(word, "Bearer Token");
}

// The text, with a missing value for each placeholder that is a whole value and no tag of markup.
static void write_literal(Buffer *out, ImportPlan *plan, Slice text) {
    const bool is_markup = slice_contains(text, SLICE("</"));
    for (size_t at; (at = slice_find(text, SLICE("<"))) != SLICE_NOT_FOUND;) {
        const Slice before = slice_take(text, at);
        buffer_append(out, before);
        text = slice_skip(text, at + 1);
        Slice rest = slice_take(text, sizeof "Bearer Token>"), word = slice_split(&rest, '>');
        const Slice written = buffer_slice(out);
        const bool starts_value = written.len
                                      ? ascii_is_one_of(written.data[written.len - 1], "\"/=,") ||
                                            slice_ends_with(written, SLICE("Bearer "))
                                      : !is_markup;
        if (rest.data && is_placeholder(word) && starts_value &&
            (!rest.len || ascii_is_one_of(rest.data[0], "\"/?&,."))) {
            buffer_append(out, import_env_missing(plan, word,
                                                  "the collection has only the placeholder <%.*s>",
                                                  SLICE_ARG(word))
                                   ->text);
            text = slice_skip(text, word.len + 1);
        } else {
            buffer_append_byte(out, '<');
        }
    }
    buffer_append(out, text);
}

Slice substitution_text(Store *store, Slice source) {
    Buffer text = {0};
    for (Slice before, name; substitution_next(&source, &before, &name);) {
        if (is_inside_name(before, source)) {
            const char *brace = memrchr(before.data, '{', before.len);
            buffer_append(&text, slice_take(before, (size_t)(brace - before.data) - 1));
            slice_split(&source, '}');
            source = slice_skip(source, 1);
            Slice whole = {brace - 1, (size_t)(source.data - brace) + 1};
            buffer_append(&text, import_env_missing(store->plan, whole,
                                                    "a plan cannot work out the name in %.*s",
                                                    SLICE_ARG(whole))
                                     ->text);
            continue;
        }
        write_literal(&text, store->plan, before);
        buffer_append(&text, import_text_template(store->plan, store_read_text(store, name).text));
    }
    write_literal(&text, store->plan, source);
    return buffer_finish(&text, &store->plan->arena);
}

JsTerm substitution_term(Store *store, Slice source) {
    Arena *arena = &store->plan->arena;
    JsTerm sum = js_term_string(arena, SLICE(""));
    for (Slice before, name; sum.type && substitution_next(&source, &before, &name);) {
        sum = js_term_add(arena, sum, js_term_string(arena, before));
        sum = js_term_add(arena, sum, store_read_text(store, name));
    }
    return js_term_add(arena, sum, js_term_string(arena, source));
}

bool substitution_literal(Store *store, Slice source, const char *what, Slice *literal) {
    ImportPlan *plan = store->plan;
    *literal = import_env_expand(plan, substitution_text(store, source));
    bool is_known = import_text_is_literal(plan, *literal);
    if (!is_known)
        import_plan_loss(plan, store->step,
                         "the %s %.*s is left out, because it cannot be a template", what,
                         SLICE_ARG(source));
    return is_known;
}

void substitution_add_field(Store *store, Value entry, ImportFields *fields) {
    Arena *arena = &store->plan->arena;
    Slice name;
    if (!substitution_literal(store, entry_text(entry, "key", arena), "name", &name) || !name.len)
        return;
    Slice value = substitution_text(store, entry_text(entry, "value", arena));
    IMPORT_PUSH(store->plan, fields, (Field){name, value});
}
