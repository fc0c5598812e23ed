#include "import/postman/postman_import.h"

#include "import/postman/entry.h"
#include "import/postman/environment.h"
#include "import/postman/events.h"
#include "import/postman/item.h"
#include "value/json.h"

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
    size_t mark = store_enter(&walk->store, item);
    Value items = entry_enabled(item, "item", &walk->store.plan->arena);
    for (size_t i = 0; i < items.len; i++)
        read_item(walk, &level, items.items[i]);
    if (value_at(item, "item").kind != VALUE_LIST)
        read_request(walk, &level);
    store_leave(&walk->store, mark);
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

bool postman_import_read(ImportPlan *plan, const ImportInput *input, Error *error) {
    if (value_at(input->document, "values").kind && !value_at(input->document, "item").kind)
        return environment_read(plan, input->document, error);
    // Postman's own API wraps a collection so.
    Value wrapped = value_at(input->document, "collection");
    Value collection = wrapped.kind == VALUE_OBJECT ? wrapped : input->document;
    if (!check_version(collection, &plan->arena, error))
        return false;
    plan->name = entry_text(value_at(collection, "info"), "name", &plan->arena);
    Walk walk = {.store = {.plan = plan}};
    read_item(&walk, NULL, collection);
    store_free(&walk.store);
    if (plan->tasks.count > 1)
        import_plan_comment(
            plan, &plan->notes,
            SLICE("As in Postman, each task follows the one before it and takes over its cookies.\n"
                  "Remove `needs` and `cookies` from those that may run together."));
    return true;
}
