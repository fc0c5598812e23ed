#include "import/postman/events.h"

#include "import/credential_name.h"
#include "import/import_name.h"
#include "import/postman/entry.h"

#include <stdlib.h>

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
    if (checked & NAME_BIT(NAME_STATUS))
        return;
    bool checks_body = checked & NAMES_OF_BODY;
    import_plan_assert(store->plan, store->step,
                       checks_body ? SLICE("status < 500") : SLICE("status < 400"));
}

// Returns the names that its assertions read.
static NameSet read_level(Store *store, Level *level, ScriptTime time, ScriptLines *results) {
    NameSet checked = level->outer ? read_level(store, level->outer, time, results) : 0;
    Arena *arena = &store->plan->arena;
    ScriptLines lines = {0};
    bool is_inherited = value_at(level->item, "item").kind;
    script_translate(source_of(level->item, time, arena), time, is_inherited, store, arena, &lines);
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

void events_read(Store *store, Level *level, ScriptTime time) {
    ScriptLines results = {0};
    NameSet checked = read_level(store, level, time, &results);
    if (time == SCRIPT_AFTER_RESPONSE)
        assert_status(store, checked);
    if (results.count)
        add_results(store, &results);
    VECTOR_FREE(&results);
}
