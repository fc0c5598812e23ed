#include "plan/folder.h"

#include "base/suggestion.h"
#include "plan/format.h"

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

// A broken link counts, so that reading it says what is amiss.
static bool is_yaml_file(const FTSENT *entry) {
    return (entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE ||
            entry->fts_info == FTS_NS) &&
           file_is_yaml(slice_of(entry->fts_name));
}

static FolderEntry describe(const FTSENT *entry, Slice location, Arena *arena) {
    Slice path = slice_skip(slice_of(entry->fts_path), location.len);
    FolderEntry found = {arena_copy(arena, slice_skip(path, slice_starts_with(path, SLICE("/")))),
                         NULL};
    if (!is_yaml_file(entry))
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
        else if (is_yaml_file(entry) || entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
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

static bool has_steps(const YamlNode *task) {
    const YamlNode *steps = find_key(task, &format_task, TASK_STEPS);
    return steps && steps->kind == NODE_LIST && steps->len &&
           (find_key(steps->items, &format_step, STEP_HTTP) ||
            find_key(steps->items, &format_step, STEP_WAIT_FOR));
}

static bool looks_like_tasks(const YamlNode *list) {
    return list->kind == NODE_LIST && list->len && has_steps(list->items);
}

const YamlPair *folder_find_tasks(const YamlNode *map) {
    const YamlPair *pair = yaml_node_find_pair(map, slice_of(format_plan.keys[PLAN_TASKS].name));
    return pair && looks_like_tasks(&pair->value) ? pair : NULL;
}

static bool stands_for_tasks(const YamlPair *pair) {
    if (pair->key.kind != NODE_SCALAR)
        return false;
    Suggestion near = {.typed = yaml_node_text(&pair->key)};
    if (slice_starts_with(near.typed, slice_of(format_plan.ignored_prefix)))
        return false;
    suggestion_offer(&near, slice_of(format_plan.keys[PLAN_TASKS].name));
    return (near.best.len && near.distance <= 1) || looks_like_tasks(&pair->value) ||
           folder_find_tasks(&pair->value);
}

bool folder_is_plan(const YamlNode *root) {
    for (size_t i = 0; root->kind == NODE_MAP && i < root->len; i++) {
        if (stands_for_tasks(&root->pairs[i]))
            return true;
    }
    return looks_like_tasks(root) || has_steps(root);
}
