#include "import/postman/postman_import.h"

#include "import/core/credential_search.h"
#include "import/core/import_text.h"
#include "import/postman/collection.h"
#include "import/postman/request.h"
#include "import/postman/script.h"
#include "import/postman/variables.h"
#include "value/json.h"

#include <stdlib.h>

// A Postman environment, or its globals, as an env file for the plan of a collection.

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

static bool environment_read(ImportPlan *plan, Value environment, Error *error) {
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

// The scripts that run around a request: the collection's, each folder's, and then its own.

static Slice source_of(Value item, ScriptTime time, Arena *arena) {
    const char *listen = time == SCRIPT_BEFORE_REQUEST ? "prerequest" : "test";
    Value events = entry_enabled(item, "event", arena);
    Buffer source = {0};
    for (const Value *event = events.items; event < events.items + events.len; event++) {
        Value script = value_at(*event, "script");
        if (!slice_is(entry_text(*event, "listen", arena), listen))
            continue;
        buffer_append_text(&source, source.len ? "\n;" : "");
        buffer_append(&source,
                      entry_joined(script.kind == VALUE_OBJECT ? value_at(script, "exec") : script,
                                   '\n', arena));
        if (entry_text(script, "src", arena).len)
            buffer_format(&source, "\nimport %.*s", SLICE_ARG(entry_text(script, "src", arena)));
    }
    return buffer_finish(&source, arena);
}

static const char *owner_of(const Level *level) {
    return !level->outer ? "collection's " : value_at(level->item, "item").kind ? "folder's " : "";
}

// Where an earlier task quotes it, that becomes `quoter`.
static void add_loss(Store *store, Level *level, ScriptTime time, Slice statement,
                     const ImportTask **quoter) {
    TableSlot *slot = table_find_or_add(&level->quoted, statement);
    if (slot->constant && slot->constant != store->task) {
        *quoter = slot->constant;
        return;
    }
    slot->constant = store->task;
    const char *owner = owner_of(level);
    const char *script = time == SCRIPT_BEFORE_REQUEST ? "pre-request script: "
                         : *owner                      ? "script: "
                                                       : "";
    import_plan_loss(store->plan, store->step, "%s%s%.*s", owner, script, SLICE_ARG(statement));
}

// The last line that sets a variable decides its value.
static void add_results(Store *store, const ScriptLines *lines) {
    ImportPlan *plan = store->plan;
    Table names = {0}, positions = {0};
    ImportChecks *results = &store->step->results;
    for (const ScriptLine *line = lines->items; line < lines->items + lines->count; line++) {
        Slice key = arena_format(&plan->arena, "%d %.*s", line->scope, SLICE_ARG(line->variable));
        TableSlot *position = table_find(&positions, key);
        if (!position) {
            Slice name = import_name_make(plan, line->variable, NAME_CAMEL, "value");
            name = import_name_claim(plan, &names, name, "");
            (position = table_add(&positions, key))->index = results->count;
            IMPORT_PUSH(plan, results,
                        (ImportCheck){.name = name, .is_secret = secret_name_is(line->variable)});
            store_capture(store, line->scope, line->variable, name);
        }
        results->items[position->index].expression = line->text;
    }
    table_free(&names);
    table_free(&positions);
}

// Postman would pass a 500. Where only the body is checked, it may be that of a 4xx.
static void assert_status(Store *store, NameSet checked) {
    if (checked & names_with(FIELD_IS_CODE))
        return;
    bool checks_body = checked & names_with(FIELD_IS_CONTENT);
    import_plan_assert(store->plan, store->step,
                       checks_body ? SLICE("status < 500") : SLICE("status < 400"));
}

// Returns the names that its assertions read.
static NameSet read_level(Store *store, Level *level, ScriptTime time, ScriptLines *results) {
    NameSet checked = level->outer ? read_level(store, level->outer, time, results) : 0;
    Arena *arena = &store->plan->arena;
    ScriptLines lines = {0};
    script_translate(source_of(level->item, time, arena), time, store, arena, &lines);
    const ImportTask *quoter = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        checked |= lines.items[i].reads;
        if (lines.items[i].kind == LINE_ASSERTION)
            import_plan_assert(store->plan, store->step, lines.items[i].text);
        else if (lines.items[i].kind == LINE_RESULT)
            VECTOR_PUSH(results, lines.items[i]);
        else
            add_loss(store, level, time, lines.items[i].text, &quoter);
    }
    if (quoter)
        import_plan_loss(store->plan, store->step,
                         "the %s%sscript runs here too; see the todo of %.*s", owner_of(level),
                         time == SCRIPT_BEFORE_REQUEST ? "pre-request " : "",
                         SLICE_ARG(quoter->name));
    VECTOR_FREE(&lines);
    return checked;
}

// Into the step at hand. What is lost of an inherited script is quoted only at the first request.
static void events_read(Store *store, Level *level, ScriptTime time) {
    ScriptLines results = {0};
    NameSet checked = read_level(store, level, time, &results);
    if (time == SCRIPT_AFTER_RESPONSE)
        assert_status(store, checked);
    if (results.count)
        add_results(store, &results);
    VECTOR_FREE(&results);
}

enum { LONGEST_DESCRIPTION = 100 };

typedef struct {
    Store store;
    Slice last_jar; // the latest task that has cookies
} Walk;

static void describe(ImportPlan *plan, ImportNotes *notes, Value owner) {
    Value description = value_at(owner, "description");
    Slice text = description.kind == VALUE_OBJECT ? entry_text(description, "content", &plan->arena)
                                                  : json_plain_text(description, &plan->arena);
    Slice line = slice_trim(slice_split(&text, '\n'));
    if (line.len && line.len <= LONGEST_DESCRIPTION)
        import_plan_comment(plan, notes, line);
}

static void add_tags(ImportPlan *plan, ImportTask *task, const Level *folder) {
    if (!folder || !folder->outer)
        return;
    add_tags(plan, task, folder->outer);
    Slice name = entry_text(folder->item, "name", &plan->arena);
    if (name.len)
        IMPORT_PUSH(plan, &task->tags, name);
}

static void begin_task(Store *store, const Level *level, Slice title) {
    ImportPlan *plan = store->plan;
    ImportTask *task = import_plan_add_task(plan, title);
    if (store->task)
        IMPORT_PUSH(plan, &task->needs, store->task->name);
    add_tags(plan, task, level->outer);
    store->task = task;
    store->step = import_plan_add_step(plan, task);
}

static bool has_url(Value item, Arena *arena) {
    Value url = item_url_of(item);
    return slice_trim(url.kind == VALUE_STRING ? value_text(url) : entry_text(url, "raw", arena))
               .len ||
           entry_joined(value_at(url, "host"), '.', arena).len;
}

static void read_request(Walk *walk, Level *level) {
    Store *store = &walk->store;
    ImportPlan *plan = store->plan;
    Slice title = entry_text(level->item, "name", &plan->arena);
    if (!has_url(level->item, &plan->arena)) {
        import_plan_todo(plan, &plan->notes, "the request \"%.*s\" has no URL, and is left out",
                         SLICE_ARG(title));
        return;
    }
    begin_task(store, level, title);
    describe(plan, &store->task->notes, value_at(level->item, "request"));
    events_read(store, level, SCRIPT_BEFORE_REQUEST);
    item_read(store, level);
    events_read(store, level, SCRIPT_AFTER_RESPONSE);
    if (store->task->has_cookies) {
        store->task->cookies_from = walk->last_jar;
        walk->last_jar = store->task->name;
    }
}

static void read_item(Walk *walk, Level *outer, Value item) {
    Level level = {outer, .item = item};
    Value items = entry_enabled(item, "item", &walk->store.plan->arena);
    for (size_t i = 0; i < items.len; i++)
        read_item(walk, &level, items.items[i]);
    if (value_at(item, "item").kind != VALUE_LIST)
        read_request(walk, &level);
    table_free(&level.quoted);
}

static bool check_version(Value collection, Arena *arena, Error *error) {
    Slice schema = entry_text(value_at(collection, "info"), "schema", arena);
    size_t at = slice_find(schema, SLICE("/collection/v"));
    Slice rest = slice_skip(slice_skip(schema, at), strlen("/collection/v"));
    Slice version = slice_split(&rest, '/');
    if (version.len && !slice_starts_with(version, SLICE("2")))
        return error_set(error, arena,
                         "this is a Postman %.*s collection; export it as Collection v2.1",
                         SLICE_ARG(version));
    return value_at(collection, "item").kind == VALUE_LIST ||
           error_set(error, arena,
                     "the collection's \"item\" must be a list of requests and folders");
}

bool postman_import_is_environment(Value root) {
    return !value_at(root, "item").kind &&
           (value_at(root, "_postman_variable_scope").kind ||
            (value_at(root, "values").kind && value_at(root, "name").kind));
}

bool postman_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    if (postman_import_is_environment(input->document))
        return environment_read(plan, input->document, error);
    // Postman's own API wraps a collection so.
    Value wrapped = value_at(input->document, "collection");
    Value collection = wrapped.kind == VALUE_OBJECT ? wrapped : input->document;
    if (!check_version(collection, &plan->arena, error))
        return false;
    plan->name = entry_text(value_at(collection, "info"), "name", &plan->arena);
    Walk walk = {.store = {.plan = plan}};
    store_enter(&walk.store, collection);
    read_item(&walk, NULL, collection);
    store_leave(&walk.store);
    store_free(&walk.store);
    if (plan->tasks.count > 1)
        import_plan_comment(
            plan, &plan->notes,
            SLICE("As in Postman, each task follows the one before it and takes over its cookies.\n"
                  "Remove `needs` and `cookies` from those that may run together."));
    return true;
}
