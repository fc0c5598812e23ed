#include "plan/load/folder.h"

#include "base/error.h"
#include "base/file.h"
#include "plan/format/format.h"

#include <fts.h>
#include <sys/stat.h>

bool folder_exists(Slice location) {
    struct stat status;
    return stat(location.data, &status) == 0 && S_ISDIR(status.st_mode);
}

static int compare_names(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_ignored(const FTSENT *entry) {
    return entry->fts_level > FTS_ROOTLEVEL &&
           (entry->fts_name[0] == '.' || strcmp(entry->fts_name, "node_modules") == 0);
}

// A broken link to YAML counts, so that reading it says what is amiss.
static bool may_be_plan(const FTSENT *entry) {
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE ||
            entry->fts_info == FTS_NS) &&
           folder_may_hold_plan(slice_of(entry->fts_path));
}

static bool is_unreadable(const FTSENT *entry) {
    return entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR;
}

static FolderEntry describe(const FTSENT *entry, Slice location, Arena *arena) {
    Slice path = slice_skip(slice_of(entry->fts_path), location.len);
    FolderEntry found = {arena_copy(arena, slice_skip(path, slice_starts_with(path, SLICE("/")))),
                         NULL};
    if (is_unreadable(entry))
        found.fault =
            arena_format(arena, "cannot read the folder: %s", strerror(entry->fts_errno)).data;
    return found;
}

FolderEntries folder_list(Slice location, InputLog *inputs, Arena *arena) {
    VECTOR(FolderEntry) found = {0};
    char *roots[] = {(char *)location.data, NULL};
    FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, compare_names);
    if (!walk)
        memory_exhausted();
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (is_ignored(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_D)
            inputs_note(inputs, slice_of(entry->fts_path));
        else if (may_be_plan(entry) || is_unreadable(entry))
            VECTOR_PUSH(&found, describe(entry, location, arena));
    }
    fts_close(walk);
    FolderEntries entries = {ARENA_COPY_ARRAY(arena, found.items, found.count), found.count};
    VECTOR_FREE(&found);
    return entries;
}

static const YamlNode *find_key(const YamlNode *map, const Section *section, int key) {
    return yaml_node_find(map, slice_of(section->keys[key].name));
}

static bool has_kind(const YamlNode *step) {
    for (int key = STEP_KINDS; key < (int)format_step.key_count; key++)
        if (find_key(step, &format_step, key))
            return true;
    return false;
}

static bool has_steps(const YamlNode *task) {
    const YamlNode *steps = find_key(task, &format_task, TASK_STEPS);
    return steps && steps->kind == NODE_LIST && steps->len &&
           (has_kind(steps->items) || find_key(steps->items, &format_step, STEP_WAIT_FOR));
}

static bool looks_like_tasks(const YamlNode *list) {
    return list->kind == NODE_LIST && list->len && has_steps(list->items);
}

const YamlPair *folder_find_tasks(const YamlNode *map) {
    const YamlPair *pair = yaml_node_find_pair(map, slice_of(format_plan.keys[PLAN_TASKS].name));
    return pair && looks_like_tasks(&pair->value) ? pair : NULL;
}

// The value of the key, also where that is misspelt by one letter; else NULL.
static const YamlNode *find_near(const YamlNode *map, const Section *section, int key) {
    for (size_t i = 0; map->kind == NODE_MAP && i < map->len; i++) {
        if (map->pairs[i].key.kind != NODE_SCALAR)
            continue;
        Suggestion near = {.typed = yaml_node_text(&map->pairs[i].key)};
        suggestion_offer(&near, slice_of(section->keys[key].name));
        if (near.best.len && near.distance <= 1)
            return &map->pairs[i].value;
    }
    return NULL;
}

static bool stands_for_tasks(const YamlPair *pair) {
    if (pair->key.kind != NODE_SCALAR)
        return false;
    return !slice_starts_with(yaml_node_text(&pair->key), slice_of(format_plan.ignored_prefix)) &&
           (looks_like_tasks(&pair->value) || folder_find_tasks(&pair->value));
}

// Whatever key they are under.
static bool has_steps_of_a_plan(const YamlNode *root) {
    for (size_t i = 0; root->kind == NODE_MAP && i < root->len; i++) {
        if (stands_for_tasks(&root->pairs[i]))
            return true;
    }
    return looks_like_tasks(root) || has_steps(root);
}

bool folder_is_plan(const YamlNode *root) {
    return find_near(root, &format_plan, PLAN_TASKS) || has_steps_of_a_plan(root);
}

static bool marks_step(int key) {
    return key >= STEP_KINDS || key == STEP_WAIT_FOR || key == STEP_ASSERT;
}

// A step, or a list with one.
static bool holds_step(const YamlNode *node) {
    for (int key = 0; key < (int)format_step.key_count; key++) {
        if (marks_step(key) && find_near(node, &format_step, key))
            return true;
    }
    for (size_t i = 0; node->kind == NODE_LIST && i < node->len; i++) {
        if (holds_step(&node->items[i]))
            return true;
    }
    return false;
}

// Much JSON has a key `tasks`: deno.json, the body of a request, a report. So it takes a step too.
static bool is_json_plan(const YamlNode *root) {
    const YamlNode *tasks = find_near(root, &format_plan, PLAN_TASKS);
    for (size_t i = 0; tasks && tasks->kind == NODE_LIST && i < tasks->len; i++) {
        const YamlNode *steps = find_near(&tasks->items[i], &format_task, TASK_STEPS);
        if ((steps && holds_step(steps)) || has_kind(&tasks->items[i]))
            return true;
    }
    return has_steps_of_a_plan(root);
}

static bool mentions(Slice json, const Section *section, int key, Arena *arena) {
    Slice quoted = arena_format(arena, "\"%s\"", section->keys[key].name);
    for (size_t at; (at = slice_find(json, quoted)) != SLICE_NOT_FOUND;) {
        json = slice_skip(json, at + quoted.len);
        if (slice_starts_with(slice_trim(json), SLICE(":")))
            return true;
    }
    return false;
}

// How many of a plan's three levels have their key in the text: the plan, a task and a step.
static int count_levels(Slice json, Arena *arena) {
    bool has_step = false;
    for (int key = 0; !has_step && key < (int)format_step.key_count; key++)
        has_step = marks_step(key) && mentions(json, &format_step, key, arena);
    return mentions(json, &format_plan, PLAN_TASKS, arena) +
           mentions(json, &format_task, TASK_STEPS, arena) + has_step;
}

// Only what has keys of a plan is parsed, since data may be large. One key may be misspelt, or the
// syntax wrong, and the loader is then to say so.
static bool reads_as_plan(Slice bytes, Arena *arena) {
    Slice text = {0};
    if (!saved_text_decode(bytes, arena, &text, &(Error){0}))
        return false;
    // So start vero's JSON report and event log, which list tasks and steps.
    if (slice_starts_with(text, SLICE("{\"format\":")) ||
        slice_starts_with(text, SLICE("{\"type\":\"run\"")))
        return false;
    int levels = count_levels(text, arena);
    if (levels < 2)
        return false;
    YamlDocument document = {0};
    bool is_parsed = yaml_node_parse(text, arena, &document, &(Error){0});
    VECTOR_FREE(&document.faults);
    return is_parsed ? is_json_plan(&document.root) : levels == 3;
}

bool folder_may_hold_plan(Slice location) {
    struct stat status;
    if (!file_has_extension(location, ".json"))
        return file_is_yaml(location);
    if (stat(location.data, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > FILE_MAX_SIZE)
        return false;
    Arena arena = {0};
    Buffer bytes = {0};
    // Other JSON is no input: a report may replace it, and that must not start a rerun.
    FileObserver *observer = file_observe(NULL);
    bool is_read = file_read(location, FILE_MAX_SIZE, &bytes, &arena, &(Error){0});
    file_observe(observer);
    bool may_be = !is_read || reads_as_plan(buffer_slice(&bytes), &arena);
    buffer_free(&bytes);
    arena_free(&arena);
    return may_be;
}
