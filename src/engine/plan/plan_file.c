#include "plan/plan_file.h"

#include "plan/contract_plan.h"
#include "plan/defaults.h"
#include "plan/edge.h"
#include "plan/env.h"
#include "plan/folder.h"
#include "plan/include.h"
#include "plan/section.h"
#include "plan/source.h"
#include "plan/task_plan.h"
#include "plan/usage.h"

static const Site *site_if_valid(const Entry *entry) {
    return entry->valid ? &entry->site : NULL;
}

static Slice without_extension(Slice path) {
    Slice name = file_name(path);
    const char *dot = name.len ? memrchr(name.data, '.', name.len) : NULL;
    return dot && dot > name.data ? slice_take(path, (size_t)(dot - path.data)) : path;
}

// A plan whose name is taken goes by its path.
static Slice claim_name(Load *load, Slice name, Slice path) {
    Slice stem = without_extension(path);
    name = name.len ? name : file_name(stem);
    if (table_find(&load->plan_names, name))
        name = stem;
    for (unsigned copy = 2; table_find(&load->plan_names, name); copy++)
        name = arena_format(&load->scratch, "%.*s-%u", SLICE_ARG(stem), copy);
    name = arena_copy(load->arena, name);
    table_add(&load->plan_names, name);
    return name;
}

// Git may give one checkout CRLF line ends, and another LF.
static void add_to_fingerprint(Plan *plan, Slice text) {
    Buffer bare = {0};
    if (slice_contains(text, SLICE("\r"))) {
        while (text.data)
            buffer_append(&bare, slice_split(&text, '\r'));
        text = buffer_slice(&bare);
    }
    plan->fingerprint = slice_hash(text, plan->fingerprint);
    buffer_free(&bare);
}

static void add_file(Source *source, const Entry *name, Includes includes) {
    Load *load = source->load;
    PlanFile file = {.name = claim_name(load, name->valid ? name->text : SLICE(""), source->path),
                     .path = arena_copy(load->arena, source->path),
                     .location = source->location,
                     .includes = includes,
                     .digest = slice_hash(buffer_slice(&source->bytes), 0)};
    source->index = (uint32_t)load->files.count;
    source->first_task = (uint32_t)load->tasks.count;
    VECTOR_PUSH(&load->files, file);
    VECTOR_PUSH(&load->plans, source);
    load->plan->files = load->files.items;
    load->plan->file_count++;
    add_to_fingerprint(load->plan, source->text);
}

static void read_entries(const Site *root, const Entries *entries) {
    Source *source = root->source;
    const Site *tasks = site_if_valid(&entries->at[PLAN_TASKS]);
    if (tasks)
        task_plan_declare(tasks);
    env_read(root, site_if_valid(&entries->at[PLAN_ENV]));
    defaults_read(root, site_if_valid(&entries->at[PLAN_DEFAULTS]));
    if (tasks)
        task_plan_read(tasks);
    usage_finish(source);
    defaults_finish(source);
    if (tasks)
        edge_finish(tasks);
    PlanFile *file = &source->load->files.items[source->index];
    env_finish(source, file);
    file->contract = contract_plan_read(source->load, &entries->at[PLAN_OPENAPI], file->includes);
    file->has_tasks = tasks != NULL;
}

static Site root_of(Source *source) {
    const YamlNode *root = &source->document.root;
    return (Site){.source = source, .node = root, .line = root->line};
}

// env takes any key, so tasks that slipped under it would silently never run.
static bool refuse_tasks_in_env(const Entry *env) {
    const YamlPair *tasks = env->valid ? folder_find_tasks(env->site.node) : NULL;
    if (tasks) {
        const Site site = site_of_pair(&env->site, tasks);
        site_error(&site, "tasks is indented under env; move it to the start of its line");
    }
    return tasks;
}

void plan_file_read(Source *source) {
    const Site root = root_of(source);
    source_report_faults(source);
    Entries entries = {0};
    bool is_map =
        yaml_node_type(root.node) == VALUE_NIL || section_read(&root, &format_plan, &entries);
    const Entry *tasks = &entries.at[PLAN_TASKS];
    if (!tasks->written && refuse_tasks_in_env(&entries.at[PLAN_ENV])) {
        entries.at[PLAN_ENV].valid = false;
        entries.has_stray = true;
    }
    source->has_nameless_task = !tasks->valid && (tasks->written || entries.has_stray || !is_map);
    source->load->uses_unsure |= source->has_nameless_task;
    Includes includes = include_read(site_if_valid(&entries.at[PLAN_INCLUDE]));
    add_file(source, &entries.at[PLAN_NAME], includes);
    read_entries(&root, &entries);
}

void plan_file_require_tasks(Source *source) {
    const PlanFile *files = source->load->files.items, *file = &files[source->index];
    bool has_tasks = file->has_tasks || source->has_nameless_task;
    for (uint32_t i = 0; i < file->includes.count; i++)
        has_tasks |= files[file->includes.items[i]].has_tasks;
    if (has_tasks)
        return;
    const Site root = root_of(source);
    site_lose(&root, "tasks");
    site_error(&root, "%s", format_plan.keys[PLAN_TASKS].if_none);
}
